package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Futures;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.WireFormat;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A publication as its user sees it: the way from {@code submit} to the feeds, and the waits. Thread-safe. */
final class Publisher<T> implements Publication<T> {
    private static final byte[] NO_ATTRIBUTES = {};
    private static final long HINT_MILLIS = 250;
    private static final long LOSSY_GRACE_NANOS = 2_000_000_000L;

    final Outflow outflow;

    private final Loop loop;
    private final PublicationLock lock;
    private final Shortcut<T> shortcut;
    private final Roster roster;
    private final Packer<T> packer;
    private final Stall.Patience patience;
    private final Consumer<Publisher<?>> onClosed;
    private volatile boolean settled;

    /** The epoch of the send memory, if that is what the last {@code trySubmit} lacked; otherwise -1. */
    private volatile long shortOfMemoryAt = -1;

    Publisher(Outflow.Shared shared, String stream, Class<T> type, AttrList settings, Consumer<Publisher<?>> onClosed) {
        this.packer = new Packer<>(type, shared.formats());
        this.outflow = new Outflow(shared, stream, type, settings, packer);
        this.loop = shared.loop();
        this.lock = outflow.lock;
        this.roster = outflow.roster;
        this.shortcut = new Shortcut<>(outflow, packer);
        this.patience = Stall.Patience.of(settings);
        this.onClosed = onClosed;
    }

    @Override
    public String stream() {
        return outflow.stream;
    }

    @Override
    public long submit(T event) {
        long sequence = shortcut.send(Objects.requireNonNull(event, "event"));
        return sequence != 0 ? sequence : distribute(event, AttrList.empty(), patience);
    }

    @Override
    public long submit(T event, AttrList attributes) {
        return submit(event, attributes, patience);
    }

    @Override
    public long submit(T event, Duration timeout) {
        long sequence = shortcut.send(Objects.requireNonNull(event, "event"));
        return sequence != 0 ? sequence : distribute(event, AttrList.empty(), Stall.Patience.given(timeout));
    }

    @Override
    public long trySubmit(T event, AttrList attributes) {
        long epoch = outflow.shared.memory().epoch();
        try {
            return submit(event, attributes, null);
        } catch (DeadlineException noMemory) {
            shortOfMemoryAt = epoch;
            return 0;
        }
    }

    @Override
    public CompletableFuture<@Nullable Void> whenRoom() {
        long epoch = shortOfMemoryAt;
        if (epoch < 0) {
            return outflow.whenRoom();
        }
        shortOfMemoryAt = -1;
        var room = new CompletableFuture<@Nullable Void>();
        outflow.shared
                .memory()
                .afterRelease(epoch, () -> outflow.shared.notices().complete(room, null));
        return room;
    }

    private long submit(T event, AttrList attributes, Stall.@Nullable Patience limit) {
        Objects.requireNonNull(event, "event");
        long sequence = attributes.isEmpty() ? shortcut.send(event) : 0;
        return sequence != 0 ? sequence : distribute(event, attributes, limit);
    }

    /**
     * Encodes an event once and gives it to every feed that wants it, or to none, waiting outside the lock for room in
     * all. With no patience at all, it returns 0 where a feed is full.
     */
    private long distribute(T event, AttrList attributes, Stall.@Nullable Patience limit) {
        byte[] extra = attributes.isEmpty() ? NO_ATTRIBUTES : encode(attributes);
        Parcel parcel = null;
        Stall stall = null;
        try {
            while (true) {
                long seen = outflow.changed.epoch();
                WireFormat format;
                Feed blocker;
                lock.lock();
                try {
                    blocker = outflow.blocker(event, attributes);
                    format = packer.formatOf(event);
                    if (blocker == null && (parcel != null || (!format.holdsBlocks && outflow.isUnwanted()))) {
                        return outflow.hand(parcel, packer.frame());
                    }
                    if (blocker == null && packer.pack(event, format, extra, roster.inlineLimit)) {
                        parcel = packer.parcel(format, extra);
                        return outflow.hand(parcel, packer.frame());
                    }
                } finally {
                    lock.unlock();
                }
                if (blocker == null) {
                    Stall.Patience wait = limit != null ? limit : Stall.Patience.NONE;
                    parcel = packer.spill(event, format, extra, outflow.shared.memory(), wait);
                } else if (limit == null) {
                    return 0;
                } else {
                    stall = stall == null ? new Stall(loop, "submit", limit) : stall;
                    awaitRoom(stall, seen, blocker);
                }
            }
        } finally {
            if (parcel != null) {
                parcel.release();
            }
        }
    }

    private void awaitRoom(Stall stall, long seen, Feed blocker) {
        List<Session> sessions = outflow.read(blocker::sessions);
        stall.await(
                outflow.changed,
                seen,
                sessions,
                outflow.read(blocker::isWaitingForWindow),
                () -> outflow.read(blocker::who) + (sessions.isEmpty() ? ", which is away," : "")
                        + " had no room for an event of stream " + stream());
    }

    private static byte[] encode(AttrList attributes) {
        byte[] bytes = attributes.toBytes();
        if (bytes.length > EventFrame.ATTRIBUTES_LIMIT) {
            throw new IllegalArgumentException("an event's attributes take " + bytes.length
                    + " bytes, over the limit of " + EventFrame.ATTRIBUTES_LIMIT + "; move the bulk into the event");
        }
        return bytes;
    }

    @Override
    public List<SubscriberStatistics> statistics() {
        return outflow.statistics().subscribers();
    }

    @Override
    public Connection connect(Contact subscriber) {
        loop.checkMayWait("connect");
        return Invitation.connect(outflow, subscriber);
    }

    @Override
    public int subscribers() {
        return outflow.read(roster::subscribers);
    }

    @Override
    public void awaitSubscribers(int count, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        for (long seen = outflow.changed.epoch(); !outflow.read(() -> has(count)); seen = outflow.changed.epoch()) {
            loop.checkMayWait("awaitSubscribers");
            if (!loop.await(outflow.changed, seen, deadline, false)) {
                throw new DeadlineException("stream " + stream() + " had " + subscribers() + " of " + count
                        + " subscribers after " + deadline + otherRequest());
            }
        }
    }

    /** The deadline has passed already, so a loop that is busy with an inline handler is not waited for. */
    private String otherRequest() {
        var hint = new CompletableFuture<String>();
        loop.execute(() -> hint.complete(outflow.shared.connections().all().stream()
                .flatMap(session -> ((PeerSubscribers) session.outbound())
                                .unmatched()
                                .map(name -> "; " + session.who() + " is waiting for '" + Text.printable(name) + "'")
                                .stream())
                .findFirst()
                .orElse("")));
        return Futures.await(hint, Duration.ofMillis(HINT_MILLIS)).orElse("");
    }

    private boolean has(int subscribers) {
        outflow.checkOpen();
        TidegateException refusal = roster.refusal;
        roster.refusal = null;
        if (refusal != null && roster.subscribers() < subscribers) {
            throw FailureLog.rethrown(refusal, 0);
        }
        return roster.subscribers() >= subscribers;
    }

    @Override
    public void awaitHandled(long sequence, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        Set<OutChannel> asked = new HashSet<>();
        List<Feed> late = awaitAll("awaitHandled", deadline, () -> {
            if (sequence > outflow.sequence) {
                throw new IllegalArgumentException(
                        "event " + sequence + " of stream " + stream() + " has not been submitted");
            }
            TidegateException failure = outflow.failures.takeUpTo(sequence);
            if (failure != null) {
                throw failure;
            }
            List<Feed> behind = roster.lacking(feed -> feed.hasHandled(sequence));
            behind.stream()
                    .flatMap(feed -> Stream.of(feed.channels))
                    .filter(asked::add)
                    .forEach(channel -> channel.askWhenHandled(Math.min(sequence, channel.feed.lastTaken())));
            return behind;
        });
        if (!late.isEmpty()) {
            throw new DeadlineException(late.get(0).who() + " had not handled event " + sequence + " of stream "
                    + stream() + " after " + deadline);
        }
    }

    @Override
    public void end() {
        outflow.change(() -> {
            if (!outflow.ended) {
                outflow.checkOpen();
                outflow.finish(true);
            }
        });
    }

    @Override
    public void close() {
        beginClose();
        if (!loop.inLoop() && !settled) {
            try {
                finishClose(Deadline.after(outflow.settings.get(Keys.CLOSE_TIMEOUT)));
            } catch (ClosedException overtaken) {
                // The manager has closed this publication meanwhile, and reports what was not delivered.
            }
        }
    }

    /** Takes no more events. */
    void beginClose() {
        outflow.change(() -> outflow.finish(false));
    }

    /** Waits until the subscribers have everything, and throws if some events will never get there. */
    void finishClose(Deadline deadline) {
        boolean interrupted = Thread.interrupted();
        String why = "within " + deadline + " (close-timeout)";
        try {
            // A lossy subscriber holds nobody up, so it gets only a moment to catch up.
            awaitAll("close", deadline, () -> roster.lacking(feed -> feed.isSettled() || !feed.terms.isLossless()));
            Deadline moment = Deadline.after(Duration.ofNanos(Math.min(deadline.remaining(), LOSSY_GRACE_NANOS)));
            while (moment.remaining() > 0) {
                long seen = outflow.changed.epoch();
                if (outflow.read(() -> roster.lacking(feed -> feed.isSettled() || feed.channels.length == 0)
                        .isEmpty())) {
                    break;
                }
                loop.sleep(outflow.changed, seen, moment.remaining());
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
            outflow.change(() -> {
                roster.lacking(Feed::isSettled).forEach(feed -> roster.abort(feed, when));
                outflow.retained.clear();
            });
            outflow.read(() -> List.copyOf(roster.invitations)).forEach(Invitation::withdraw);
            onClosed.accept(this);
            settled = true;
        });
        outflow.change(() -> {
            TidegateException failure = outflow.failures.takeUndelivered();
            if (failure != null) {
                throw failure;
            }
        });
    }

    /** Waits until {@code behind}, which runs under the lock, is empty. Returns what it was when the time ran out. */
    private List<Feed> awaitAll(String what, Deadline deadline, Supplier<List<Feed>> behind) {
        while (true) {
            long seen = outflow.changed.epoch();
            List<Feed> late = outflow.read(behind);
            if (late.isEmpty()) {
                return late;
            }
            loop.checkMayWait(what);
            boolean excused = outflow.read(() -> late.stream().anyMatch(Feed::isWaitingForWindow));
            if (!loop.await(outflow.changed, seen, deadline, excused)) {
                return late;
            }
        }
    }

    @Override
    public String toString() {
        return "publication of " + stream();
    }
}
