package io.tidegate.internal.subscribe;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.Handler;
import io.tidegate.Peer;
import io.tidegate.Statistics;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.statistics.Figures;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A subscription as its user sees it: the three ways of taking events, the waits, and closing. Thread-safe. */
final class Subscriber<T> implements Subscription<T> {
    private static final VarHandle RUNNER = Handles.find(MethodHandles.lookup(), "runner", Thread.class);

    /** How many events a delivery thread handles before it lets another subscription have it. */
    private static final int BATCH = 1024;

    /** Who the consumer is. */
    enum Mode {
        /** The caller of {@code next}. */
        NEXT,
        /** A delivery thread. */
        HANDLER,
        /** The loop. */
        INLINE
    }

    final Shared shared;
    final Class<T> type;
    final AttrList settings;
    final Wishes wishes;
    final Outcomes outcomes;

    /** The memory of pulled events that the consumer has not finished with. */
    final AtomicLong held = new AtomicLong();

    // These belong to the loop.
    final Set<InChannel> channels = new LinkedHashSet<>();
    final Set<Request> requests = new LinkedHashSet<>();
    final Trails trails = new Trails(this);
    final Evaluations evaluations;
    private long receivedEarlier;
    private long handledEarlier;

    private final String stream;
    private final Mode mode;
    private final Handler.WithInfo<? super T> handler;

    private final Inbox inbox = new Inbox();
    private final Reader reader;
    private final Consumer<Subscriber<?>> onClosed;
    private volatile @Nullable Thread runner;

    /** What a builder has gathered. */
    record Spec<T>(String stream, Class<T> type, AttrList settings, List<Contact> publishers, Wishes wishes) {}

    Subscriber(
            Shared shared,
            Spec<T> spec,
            Mode mode,
            Handler.WithInfo<? super T> handler,
            Consumer<Subscriber<?>> onClosed) {
        this.shared = shared;
        this.stream = spec.stream;
        this.type = spec.type;
        this.settings = spec.settings;
        this.mode = mode;
        this.handler = handler;
        this.onClosed = onClosed;
        this.wishes = spec.wishes;
        this.outcomes = new Outcomes(stream, spec.publishers.size(), shared.notices());
        this.evaluations = new Evaluations(shared.notices());
        this.reader = new Reader(inbox, outcomes, shared.reservations());
    }

    @Override
    public String stream() {
        return stream;
    }

    /** Returns the publisher of the event in hand. For the consumer. */
    Peer publisherInHand() {
        return reader.publisher();
    }

    boolean isInline() {
        return mode == Mode.INLINE;
    }

    /** Lets go of a channel, and keeps its counts. Called by the loop. */
    void retired(InChannel channel) {
        channels.remove(channel);
        receivedEarlier += channel.received();
        handledEarlier += channel.receipts.count();
    }

    /** Called by the loop. */
    Statistics.OfSubscription statistics() {
        long received = channels.stream().mapToLong(InChannel::received).sum();
        long handled =
                channels.stream().mapToLong(channel -> channel.receipts.count()).sum();
        return new Figures.SubscriptionRow(
                stream,
                receivedEarlier + received,
                handledEarlier + handled,
                reader.missedInAll.get(),
                received - handled,
                evaluations.evaluated(),
                evaluations.unevaluated(),
                channels.stream()
                        .map(channel -> channel.session.peer())
                        .distinct()
                        .map(Peer::name)
                        .toList());
    }

    /** A channel has something new. Called by the loop. */
    void ready(Cursor cursor) {
        if (!inbox.add(cursor)) {
            return;
        }
        switch (mode) {
            case NEXT -> outcomes.changed.raise();
            case HANDLER -> shared.delivery().submit(this);
            case INLINE -> deliver(Integer.MAX_VALUE);
        }
    }

    /** Handles an event straight from the link's buffer. Called by the loop, while the channel has nothing queued. */
    void deliverInline(Cursor cursor, ByteBuffer frames, int at, long header) {
        if (!outcomes.isClosed() && !cursor.trail.finished) {
            handle(reader.read(cursor, frames, at, header));
        }
    }

    /** Handles some events on a delivery thread, and returns whether there may be more. */
    boolean deliverBatch() {
        Thread me = Thread.currentThread();
        runner = me;
        try {
            return deliver(BATCH);
        } finally {
            // Once the inbox is idle, another thread may already be the runner.
            if (RUNNER.compareAndSet(this, me, (Thread) null) && outcomes.isClosed()) {
                outcomes.changed.raise();
            }
        }
    }

    private boolean deliver(int most) {
        for (int i = 0; i < most; i++) {
            Object event = outcomes.isClosed() ? null : reader.take();
            if (event == null) {
                return false;
            }
            handle(event);
        }
        return true;
    }

    @SuppressWarnings("unchecked") // the channel's decoder makes events of this type
    private void handle(Object event) {
        if (event == Reader.NO_EVENT) {
            return;
        }
        try {
            handler.handle((T) event, reader);
        } catch (Throwable thrown) {
            reader.handlerThrew(thrown);
        }
        reader.settle();
        reader.closeBlocks(); // the handler may have closed the subscription, which settles early
    }

    @Override
    @SuppressWarnings("unchecked") // the channel's decoder makes events of this type
    public @Nullable T next(Duration timeout) {
        checkNoHandler();
        reader.settle();
        Object event = outcomes.isPending() ? null : reader.take();
        return (T) (event != null && event != Reader.NO_EVENT ? event : awaitNext(timeout));
    }

    private @Nullable Object awaitNext(Duration timeout) {
        Loop loop = shared.loop();
        long nanos = Deadline.nanos(timeout);
        long start = System.nanoTime();
        for (long left = nanos; ; ) {
            long seen = outcomes.changed.epoch();
            if (outcomes.isPending() && outcomes.endsNext()) {
                return null;
            }
            Object event = reader.take();
            if (event != null && event != Reader.NO_EVENT) {
                return event;
            } else if (event == null) {
                if (left < 0) {
                    throw new DeadlineException(
                            "no event of stream " + stream + " within " + Units.formatDuration(timeout));
                }
                if (nanos > 0) {
                    loop.checkMayWait("next");
                }
                if (!loop.drive(outcomes.changed, seen, left)) {
                    loop.sleep(outcomes.changed, seen, nanos - (System.nanoTime() - start));
                    left = nanos - (System.nanoTime() - start);
                }
            }
        }
    }

    @Override
    public EventInfo info() {
        checkNoHandler();
        return reader;
    }

    @Override
    public void awaitEnd() {
        await(Outcomes.ALL, Units.FOREVER);
    }

    @Override
    public void awaitEnd(Duration timeout) {
        await(Outcomes.ALL, timeout);
    }

    @Override
    public void awaitEnd(int publishers) {
        awaitEnd(publishers, Units.FOREVER);
    }

    @Override
    public void awaitEnd(int publishers, Duration timeout) {
        await(Math.max(0, publishers), timeout);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenEnded() {
        return outcomes.whenEnded(Outcomes.ALL);
    }

    @Override
    public CompletableFuture<@Nullable Void> whenEnded(int publishers) {
        return outcomes.whenEnded(Math.max(0, publishers));
    }

    private void await(int publishers, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (long seen = outcomes.changed.epoch(); !outcomes.hasEnded(publishers); seen = outcomes.changed.epoch()) {
            shared.loop().checkMayWait("awaitEnd");
            if (runner == Thread.currentThread()) {
                throw new IllegalStateException("a handler cannot wait for the end of its own subscription");
            }
            if (deadline.remaining() == 0) {
                throw new DeadlineException(
                        publishers == Outcomes.ALL
                                ? "stream " + stream + " had not ended after " + deadline
                                : outcomes.ended() + " of " + publishers + " publishers had ended stream " + stream
                                        + " after " + deadline);
            }
            shared.loop().sleep(outcomes.changed, seen, deadline.remaining());
        }
    }

    @Override
    public void close() {
        if (outcomes.close()) {
            try {
                finishClose(Deadline.after(settings.get(Keys.CLOSE_TIMEOUT)));
            } catch (ClosedException overtaken) {
                // The manager has closed this subscription meanwhile.
            }
        }
    }

    /** Lets a running handler finish its event, and then tells the publishers. The outcomes are closed. */
    void finishClose(Deadline deadline) {
        Loop loop = shared.loop();
        boolean ownHandler = runner == Thread.currentThread();
        if (mode == Mode.HANDLER && !ownHandler && !loop.inLoop()) {
            awaitHandler(deadline);
        }
        loop.call(() -> {
            if (mode != Mode.HANDLER || ownHandler) {
                reader.settleEarly();
            }
            if (mode == Mode.NEXT) {
                reader.closeBlocks();
            }
            List.copyOf(requests).forEach(Request::cancel);
            List.copyOf(channels).forEach(InChannel::retire);
            onClosed.accept(this);
        });
    }

    private void awaitHandler(Deadline deadline) {
        for (long seen = outcomes.changed.epoch(); runner != null; seen = outcomes.changed.epoch()) {
            if (deadline.remaining() == 0 || Thread.currentThread().isInterrupted()) {
                return;
            }
            try {
                shared.loop().sleep(outcomes.changed, seen, deadline.remaining());
            } catch (TidegateException interrupted) {
                return;
            }
        }
    }

    private void checkNoHandler() {
        if (mode != Mode.NEXT) {
            throw new IllegalStateException("the events of stream " + stream + " go to this subscription's handler");
        }
    }

    @Override
    public String toString() {
        return "subscription to " + stream;
    }
}
