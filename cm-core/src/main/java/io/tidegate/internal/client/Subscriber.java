package io.tidegate.internal.client;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.Handler;
import io.tidegate.Health;
import io.tidegate.Peer;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.channel.receive.Answer;
import io.tidegate.internal.channel.receive.HeldEvent;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.channel.receive.SubscriptionOutcomes;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Futures;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.Helpers;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A subscription as its user sees it: the three ways of taking events, the waits, and closing. Thread-safe. */
final class Subscriber<T> implements Subscription<T>, SubscribedStream.Taker {
    private static final VarHandle RUNNER = Handles.find(MethodHandles.lookup(), "runner", Thread.class);

    /** How many events a delivery thread handles before it lets another subscription have it. */
    private static final int BATCH = 1024;

    /** How long {@code next} waits for the loop to say whether a stream is over, whatever its own timeout. */
    private static final Duration ENDING_WAIT = Duration.ofSeconds(1);

    /** Who the consumer is. */
    enum Mode {
        /** The caller of {@code next}. */
        NEXT,
        /** A delivery thread. */
        HANDLER,
        /** The loop. */
        INLINE
    }

    final SubscribedStream stream;
    final SubscriptionOutcomes outcomes;
    final Mode mode;

    private final Subscriptions owner;
    private final Loop loop;
    private final AttrList settings;
    private final Handler.WithInfo<? super T> handler;
    private final EventReader reader;

    /** The thread that is running the handler. */
    private volatile @Nullable Thread runner;

    private volatile boolean keepsPlace = true;

    /** What is left of a close that the handler itself asked for. */
    private @Nullable Runnable afterEvent;
    /** Since when the caller of {@code next} has had events without waiting, or 0. */
    private long busySince;

    @SuppressWarnings("NullAway") // the stream keeps this, and calls it only once it has been started
    Subscriber(Subscriptions owner, SubscribedStream.Spec spec, Mode mode, Handler.WithInfo<? super T> handler) {
        this.owner = owner;
        this.mode = mode;
        this.handler = handler;
        loop = owner.loop;
        settings = spec.settings();
        stream = new SubscribedStream(owner.streams, spec, this);
        outcomes = stream.outcomes;
        reader = new EventReader(stream, owner.inlineMemory);
    }

    @Override
    public String stream() {
        return stream.name;
    }

    @Override
    public void wake() {
        switch (mode) {
            case NEXT -> outcomes.changed.raise();
            case HANDLER -> owner.delivery.submit(this);
            case INLINE -> deliver(Integer.MAX_VALUE);
        }
    }

    @Override
    public void deadLetter(HeldEvent event, String reason) {
        owner.deadLetters.send(settings.get(Keys.DEAD_LETTER), event, reason);
    }

    /** Returns the publisher of the event in hand. For the consumer. */
    Peer publisherInHand() {
        return reader.publisher();
    }

    /** Handles some events on a delivery thread, and returns whether there may be more. */
    boolean deliverBatch() {
        Thread me = Thread.currentThread();
        runner = me;
        try {
            return deliver(BATCH);
        } finally {
            // Once no channel is ready, another thread may already be the runner.
            if (RUNNER.compareAndSet(this, me, (Thread) null) && outcomes.isClosed()) {
                outcomes.changed.raise();
            }
        }
    }

    /** A fault of the engine's own, such as a lack of heap, leaves the reader in no known state. */
    private boolean deliver(int most) {
        long began = stream.clock.begin();
        try {
            return handleSome(most);
        } catch (RuntimeException | Error fault) {
            outcomes.failed(new TidegateException(
                    "the subscription to stream " + stream() + " is closed, as its delivery failed: " + fault, fault));
            Helpers.run(this::close);
            return false;
        } finally {
            stream.clock.end(began);
        }
    }

    @SuppressWarnings("unchecked") // the channel's decoder makes events of this type
    private boolean handleSome(int most) {
        for (int i = 0; i < most; i++) {
            Object event = outcomes.isClosed() ? null : reader.take();
            if (event == null) {
                return false;
            } else if (event != EventReader.NO_EVENT && event != EventReader.ENDING) {
                try {
                    handler.handle((T) event, reader);
                } catch (Throwable thrown) {
                    reader.handlerThrew(thrown);
                }
                reader.settle();
                if (afterEvent != null) {
                    afterEvent.run();
                }
            }
        }
        return true;
    }

    @Override
    public @Nullable T next(Duration timeout) {
        return take(timeout, true);
    }

    @Override
    public @Nullable T poll(Duration timeout) {
        return take(timeout, false);
    }

    @Override
    public void acknowledge() {
        checkNoHandler();
        reader.acknowledge();
        endSpell();
    }

    @SuppressWarnings("unchecked") // the channel's decoder makes events of this type
    private @Nullable T take(Duration timeout, boolean strict) {
        checkNoHandler();
        boolean pending = outcomes.isPending();
        if (pending) {
            outcomes.checkOpen(); // a call that throws for that has not handled the event in hand
        }
        reader.settle();
        Object event = pending ? EventReader.NO_EVENT : reader.take();
        if (!isEvent(event)) {
            endSpell();
            event = await(event, timeout, strict);
        }
        if (busySince == 0 && event != null) {
            busySince = stream.clock.begin();
        }
        if (reader.handOver() && outcomes.isClosed()) {
            reader.takeBack(); // the close may have looked before the event was read
        }
        return (T) event;
    }

    private @Nullable Object await(@Nullable Object first, Duration timeout, boolean strict) {
        long nanos = Deadline.nanos(timeout);
        long start = System.nanoTime();
        Object event = first;
        for (long left = nanos; ; ) {
            if (event == EventReader.ENDING && !loop.inLoop()) {
                Futures.await(CompletableFuture.supplyAsync(() -> true, loop::execute), ENDING_WAIT);
            }
            long seen = outcomes.changed.epoch();
            if (outcomes.isPending() && outcomes.endsNext(strict)) {
                return null;
            }
            event = reader.take();
            if (isEvent(event)) {
                return event;
            } else if (event != null) {
                continue;
            } else if (left < 0 && strict) {
                throw new DeadlineException(
                        "no event of stream " + stream() + " within " + Units.formatDuration(timeout));
            } else if (left < 0) {
                return null;
            } else if (nanos > 0) {
                loop.checkMayWait("next");
            }
            if (!loop.drive(outcomes.changed, seen, left)) {
                loop.sleep(outcomes.changed, seen, nanos - (System.nanoTime() - start));
                left = nanos - (System.nanoTime() - start);
            }
        }
    }

    private void endSpell() {
        if (busySince != 0) {
            stream.clock.end(busySince);
            busySince = 0;
        }
    }

    private static boolean isEvent(@Nullable Object taken) {
        return taken != null && taken != EventReader.NO_EVENT && taken != EventReader.ENDING;
    }

    @Override
    public EventInfo info() {
        checkNoHandler();
        return reader;
    }

    @Override
    public void add(Contact publisher) {
        loop.checkMayWait("add");
        Contact contact = Subscriptions.resolve(publisher);
        List<Answer> answer = new ArrayList<>();
        loop.call(() -> answer.add(stream.publishers.add(contact)));
        owner.awaitAnswer(answer.get(0), outcomes);
    }

    @Override
    public boolean remove(Contact publisher) {
        var known = new AtomicBoolean();
        loop.call(() -> known.set(stream.publishers.remove(publisher)));
        return known.get();
    }

    @Override
    public boolean isOver(int publishers) {
        outcomes.checkOpen();
        var over = new AtomicBoolean();
        loop.call(() -> over.set(stream.isOver(publishers)));
        return over.get();
    }

    @Override
    public Health health() {
        return outcomes.health();
    }

    @Override
    public void awaitEnd() {
        awaitEnds(SubscriptionOutcomes.ALL, Units.FOREVER);
    }

    @Override
    public void awaitEnd(Duration timeout) {
        awaitEnds(SubscriptionOutcomes.ALL, timeout);
    }

    @Override
    public void awaitEnd(int publishers) {
        awaitEnd(publishers, Units.FOREVER);
    }

    @Override
    public void awaitEnd(int publishers, Duration timeout) {
        awaitEnds(Math.max(0, publishers), timeout);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenEnded() {
        return outcomes.when(SubscriptionOutcomes.ALL, true);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenEnded(int publishers) {
        return outcomes.when(Math.max(0, publishers), true);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenDelivered() {
        return outcomes.when(SubscriptionOutcomes.ALL, false);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenDelivered(int publishers) {
        return outcomes.when(Math.max(0, publishers), false);
    }

    private void awaitEnds(int publishers, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (long seen = outcomes.changed.epoch(); !outcomes.hasEnded(publishers); seen = outcomes.changed.epoch()) {
            loop.checkMayWait("awaitEnd");
            if (runner == Thread.currentThread()) {
                throw new IllegalStateException("a handler cannot wait for the end of its own subscription");
            }
            if (deadline.remaining() == 0) {
                throw new DeadlineException(
                        publishers == SubscriptionOutcomes.ALL
                                ? "stream " + stream() + " had not ended after " + deadline
                                : outcomes.ended() + " of " + publishers + " publishers had ended stream " + stream()
                                        + " after " + deadline);
            }
            loop.sleep(outcomes.changed, seen, deadline.remaining());
        }
    }

    @Override
    public void close() {
        leave(true);
    }

    @Override
    public void unsubscribe() {
        leave(false);
    }

    @Override
    public String toString() {
        return "subscription to " + stream();
    }

    /** Lets a running handler finish its event, and then tells the publishers. The outcomes are closed. */
    void finishClose(Deadline deadline) {
        if (!loop.inLoop() && runner != Thread.currentThread()) {
            awaitHandler(deadline);
            owner.deadLetters.flush(deadline);
        }
        loop.call(() -> {
            reader.takeBack();
            stream.close(keepsPlace);
            owner.forget(this);
        });
    }

    private void leave(boolean keeps) {
        synchronized (outcomes) {
            if (outcomes.isClosed()) {
                return;
            }
            keepsPlace = keeps;
            outcomes.close();
        }
        Runnable finish = () -> {
            try {
                finishClose(Deadline.after(settings.get(Keys.CLOSE_TIMEOUT)));
            } catch (ClosedException overtaken) {
                // The manager has closed this subscription meanwhile.
            }
        };
        // A handler's event is handled when it returns, so the publishers are told after that.
        if (runner == Thread.currentThread()) {
            afterEvent = finish;
        } else if (mode == Mode.INLINE && loop.inLoop()) {
            loop.execute(finish);
        } else {
            finish.run();
        }
    }

    private void awaitHandler(Deadline deadline) {
        for (long seen = outcomes.changed.epoch(); runner != null; seen = outcomes.changed.epoch()) {
            if (deadline.remaining() == 0 || Thread.currentThread().isInterrupted()) {
                return;
            }
            try {
                loop.sleep(outcomes.changed, seen, deadline.remaining());
            } catch (TidegateException interrupted) {
                return;
            }
        }
    }

    private void checkNoHandler() {
        if (mode != Mode.NEXT) {
            throw new IllegalStateException("the events of stream " + stream() + " go to this subscription's handler");
        }
    }
}
