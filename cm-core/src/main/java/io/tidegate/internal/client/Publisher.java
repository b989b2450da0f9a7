package io.tidegate.internal.client;

import io.tidegate.BatchException;
import io.tidegate.ClosedException;
import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Health;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.send.DialledSubscriber;
import io.tidegate.internal.channel.send.PublicationStatus;
import io.tidegate.internal.channel.send.PublishedStream;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Futures;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.WaitFor;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A publication as its user sees it: its writer, and the waits. Thread-safe. */
final class Publisher<T> implements Publication<T> {
    private static final Duration HINT_WAIT = Duration.ofMillis(250);
    private static final long LOOK_MILLIS = 20;
    private static final long LOSSY_GRACE_NANOS = 2_000_000_000L;

    final Class<T> type;
    final PublishedStream stream;
    private final Publications owner;
    private final Loop loop;
    private final EventWriter<T> writer;
    private final Waiting patient;
    private final Waiting impatient = new Waiting(null);
    private volatile boolean released;

    /** The subscribers that {@code wait-for} asks for, or 0 once they have come. */
    private volatile int awaited;

    /** The epoch of the send memory, if that is what the last {@code trySubmit} lacked; otherwise -1. */
    private volatile long shortOfMemoryAt = -1;

    Publisher(Publications owner, PublishedStream stream, Class<T> type) {
        this.owner = owner;
        this.stream = stream;
        this.type = type;
        loop = owner.loop;
        writer = new EventWriter<>(stream, type, loop, owner.pauses, owner.flusher::busyRequester);
        patient = new Waiting(RoomWait.Limit.of(stream.settings));
        awaited = WaitFor.of(stream.name, stream.settings);
    }

    @Override
    public String stream() {
        return stream.name;
    }

    @Override
    public long submit(T event) {
        awaitFirstSubscribers();
        long sequence = writer.tryInPlace(Objects.requireNonNull(event, "event"));
        return sequence != 0 ? sequence : writer.write(event, AttrList.empty(), patient);
    }

    @Override
    public long submitAll(List<? extends T> events) {
        var batch = new EventBatch<T>(events);
        try {
            awaitFirstSubscribers();
            while (batch.remaining() > 0) {
                if (!writer.tryRunInPlace(batch)) {
                    batch.advance(1, submit(batch.ahead(0)));
                }
            }
        } catch (RuntimeException e) {
            throw new BatchException(batch.sent(), batch.sent() + batch.remaining(), e);
        }
        return batch.lastSequence();
    }

    @Override
    public long submit(T event, AttrList attributes) {
        awaitFirstSubscribers();
        return submit(event, attributes, patient);
    }

    @Override
    public long submit(T event, Duration timeout) {
        if (awaited != 0) {
            awaitSubscribers(awaited, timeout);
        }
        long sequence = writer.tryInPlace(Objects.requireNonNull(event, "event"));
        return sequence != 0
                ? sequence
                : writer.write(event, AttrList.empty(), new Waiting(RoomWait.Limit.given(timeout)));
    }

    @Override
    public long trySubmit(T event, AttrList attributes) {
        if (lacksFirstSubscribers()) {
            return 0;
        }
        long epoch = stream.memory.epoch();
        try {
            return submit(event, attributes, impatient);
        } catch (DeadlineException noMemory) {
            shortOfMemoryAt = epoch;
            return 0;
        }
    }

    @Override
    public CompletableFuture<@Nullable Void> whenRoom() {
        if (lacksFirstSubscribers()) {
            var soon = new CompletableFuture<@Nullable Void>();
            CompletableFuture.delayedExecutor(LOOK_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(() -> owner.host.complete(soon, null));
            return soon;
        }
        long epoch = shortOfMemoryAt;
        if (epoch < 0) {
            return stream.whenRoom();
        }
        shortOfMemoryAt = -1;
        var room = new CompletableFuture<@Nullable Void>();
        stream.memory.afterRelease(epoch, () -> owner.host.complete(room, null));
        return room;
    }

    @Override
    public void reportGap(long missed, boolean restarted) {
        if (missed < 0) {
            throw new IllegalArgumentException("a gap cannot be " + missed + " events long");
        } else if (missed > 0 || restarted) {
            writer.reportGap(missed, restarted);
        }
    }

    @Override
    public void reportRepeat() {
        writer.reportRepeat();
    }

    @Override
    public List<SubscriberStatistics> statistics() {
        return stream.status.statistics().subscribers();
    }

    @Override
    public Health health() {
        return stream.status.health();
    }

    /** The dial and the loop's timer keep the deadline, as they know the cause. */
    @Override
    public Connection connect(Contact subscriber) {
        if (subscriber.equals(Contact.self())) {
            throw new IllegalArgumentException(
                    "a publication does not dial its own manager; subscribe with from(Contact.self())");
        }
        loop.checkMayWait("connect");
        DialledSubscriber dialled = stream.connect(subscriber);
        while (true) {
            long seen = stream.changed.epoch();
            Connection connection = dialled.outcome();
            if (connection != null) {
                return connection;
            }
            loop.sleep(stream.changed, seen, Long.MAX_VALUE);
        }
    }

    @Override
    public boolean disconnect(Contact subscriber) {
        var known = new AtomicBoolean();
        loop.call(() -> known.set(stream.disconnect(subscriber)));
        return known.get();
    }

    @Override
    public int subscribers() {
        return stream.status.subscribers();
    }

    @Override
    public void awaitSubscribers(int count, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (long seen = stream.changed.epoch(); !stream.status.hasSubscribers(count); seen = stream.changed.epoch()) {
            loop.checkMayWait("awaitSubscribers");
            if (!loop.await(stream.changed, seen, deadline, false)) {
                throw new DeadlineException("stream " + stream() + " had " + subscribers() + " of " + count
                        + " subscribers after " + deadline + otherRequest());
            }
        }
        if (count >= awaited) {
            awaited = 0;
        }
    }

    @Override
    public void awaitHandled(long sequence, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        Set<Object> asked = new HashSet<>();
        stream.flush();
        PublicationStatus.Laggard late = await("awaitHandled", deadline, () -> stream.status.behind(sequence, asked));
        if (late != null) {
            throw new DeadlineException(late.who() + " had not handled event " + sequence + " of stream " + stream()
                    + " after " + deadline);
        }
    }

    @Override
    public void awaitStored(long sequence, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        stream.flush();
        if (!awaitLog("awaitStored", deadline, () -> stream.status.isStored(sequence))) {
            throw new DeadlineException(
                    "event " + sequence + " of stream " + stream() + " was not stored after " + deadline);
        }
    }

    @Override
    public long lastSequence() {
        return stream.log.endIndex();
    }

    @Override
    public void end() {
        awaitFirstSubscribers();
        writer.finish(true);
    }

    @Override
    public void close() {
        beginClose();
        if (!loop.inLoop() && !released) {
            try {
                finishClose(Deadline.after(stream.settings.get(Keys.CLOSE_TIMEOUT)));
            } catch (ClosedException overtaken) {
                // The manager has closed this publication meanwhile, and reports what was not delivered.
            }
        }
    }

    @Override
    public String toString() {
        return "publication of " + stream();
    }

    /** Takes no more events. */
    void beginClose() {
        writer.finish(false);
    }

    /** Waits until the subscribers have everything, and throws if some events will never get there. */
    void finishClose(Deadline deadline) {
        boolean interrupted = Thread.interrupted();
        String why = "within " + deadline + " (close-timeout)";
        try {
            awaitLog("close", deadline, () -> stream.status.isLogDone(false));
            await("close", deadline, () -> stream.status.unsettled(false));
            // A lossy subscriber holds nobody up, so it gets only a moment to catch up.
            Deadline moment = Deadline.after(Duration.ofNanos(Math.min(deadline.remaining(), LOSSY_GRACE_NANOS)));
            for (long seen = stream.changed.epoch();
                    moment.remaining() > 0 && stream.status.unsettled(true) != null;
                    seen = stream.changed.epoch()) {
                loop.sleep(stream.changed, seen, moment.remaining());
            }
        } catch (TidegateException e) {
            interrupted |= Thread.interrupted();
            why = "before closing was interrupted";
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        String when = why;
        loop.call(() -> {
            stream.release(when);
            owner.forget(this);
            released = true;
        });
        if (stream.status.hasLog()) {
            closeLog(deadline, when);
        }
        stream.status.checkDelivered();
    }

    private void awaitFirstSubscribers() {
        if (awaited != 0) {
            awaitSubscribers(awaited, Keys.connectTimeout(stream.settings));
        }
    }

    private boolean lacksFirstSubscribers() {
        if (awaited != 0 && stream.status.hasSubscribers(awaited)) {
            awaited = 0;
        }
        return awaited != 0;
    }

    /** The places are saved last, which gets a moment more if subscribers have used up the time. */
    private void closeLog(Deadline deadline, String when) {
        boolean interrupted = Thread.interrupted();
        try {
            Deadline more = Deadline.after(Duration.ofNanos(Math.max(deadline.remaining(), LOSSY_GRACE_NANOS)));
            awaitLog("close", more, () -> stream.status.isLogDone(true));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        if (!stream.status.isStored(lastSequence())) {
            throw new DeadlineException("the last events of stream " + stream() + " were not stored " + when);
        }
    }

    /** A sync takes too long to spin for. Returns whether the condition came to hold in time. */
    private boolean awaitLog(String what, Deadline deadline, BooleanSupplier done) {
        for (long seen = stream.changed.epoch(); !done.getAsBoolean(); seen = stream.changed.epoch()) {
            loop.checkMayWait(what);
            if (deadline.remaining() == 0) {
                return false;
            }
            loop.sleep(stream.changed, seen, deadline.remaining());
        }
        return true;
    }

    private long submit(T event, AttrList attributes, EventWriter.Patience patience) {
        Objects.requireNonNull(event, "event");
        long sequence = attributes.isEmpty() ? writer.tryInPlace(event) : 0;
        return sequence != 0 ? sequence : writer.write(event, attributes, patience);
    }

    /** The deadline has passed already, so a loop that is busy with an inline handler is not waited for. */
    private String otherRequest() {
        var hint = new CompletableFuture<String>();
        loop.execute(() ->
                hint.complete(owner.streams.unmatchedRequest().map("; "::concat).orElse("")));
        return Futures.await(hint, HINT_WAIT).orElse("");
    }

    /** Waits until nobody lags, and returns who did when the time ran out. */
    private PublicationStatus.@Nullable Laggard await(
            String what, Deadline deadline, Supplier<PublicationStatus.@Nullable Laggard> lagging) {
        while (true) {
            long seen = stream.changed.epoch();
            PublicationStatus.Laggard late = lagging.get();
            if (late == null) {
                return null;
            }
            loop.checkMayWait(what);
            if (!loop.await(stream.changed, seen, deadline, late.waitingForWindow())) {
                return late;
            }
        }
    }

    /** Waits within a limit; or with none, not at all. */
    private final class Waiting implements EventWriter.Patience {
        private final RoomWait.@Nullable Limit patience;

        Waiting(RoomWait.@Nullable Limit patience) {
            this.patience = patience;
        }

        @Override
        public LongPredicate beginWait() {
            if (patience == null) {
                return seen -> false;
            }
            var wait = new RoomWait(loop, "submit", patience);
            return seen -> {
                PublicationStatus.Laggard full = stream.status.blocker();
                if (full != null) {
                    wait.await(
                            stream.changed,
                            seen,
                            full.peers(),
                            full.waitingForWindow(),
                            () -> full.who()
                                    + (full.peers().isEmpty() && !stream.status.hasLog() ? ", which is away," : "")
                                    + " had no room for an event of stream " + stream());
                }
                return true;
            };
        }

        @Override
        public PooledBlock allocate(long length) {
            return owner.allocator.allocate(length, patience != null ? patience : RoomWait.Limit.NONE);
        }
    }
}
