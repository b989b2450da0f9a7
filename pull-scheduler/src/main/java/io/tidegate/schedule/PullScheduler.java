package io.tidegate.schedule;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which chunk may be pulled now, for all the transports of a manager. Not thread-safe: the caller guards it, and
 * its transfers, with one lock.
 *
 * <p>Each transport is a <em>lane</em> that asks for its own {@link #next} chunk and reports when it has {@link
 * #finished}. No chunk starts outside a window. Chunks shrink so as to end before the window shuts, yet each lane gets
 * at least one smallest chunk in every window. Lanes and peers are told apart by {@code equals}.
 *
 * @param <T> the type of the caller's handle for a transfer
 */
public final class PullScheduler<T> {
    /** A step of the wall clock moves the windows, and is noticed within this time. */
    private static final long LONGEST_SLEEP_NANOS = 1_000_000_000;

    /** How soon a lane asks again when it waits for another lane's chunks, whose end it does not see. */
    private static final long RIVAL_POLL_NANOS = 1_000_000;

    private final LongSupplier wallClock;
    private final LongSupplier monotonicClock;
    private final long origin;
    private final Map<Object, Lane<T>> lanes = new HashMap<>();
    private final Link<T> link = new Link<>();

    private Schedule schedule;
    private long wall;

    /** Monotonic time since {@link #origin}, so that it can be compared without regard to wrapping. */
    private long now;

    private long shutNanos;

    /** Creates a scheduler. Windows follow the wall clock, and rates are measured on the monotonic one. */
    public PullScheduler(Schedule schedule, LongSupplier wallNanosSinceEpoch, LongSupplier monotonicNanos) {
        this.schedule = schedule;
        this.wallClock = wallNanosSinceEpoch;
        this.monotonicClock = monotonicNanos;
        this.origin = monotonicNanos.getAsLong();
        this.wall = wallNanosSinceEpoch.getAsLong();
    }

    /** Applies a new schedule from the next chunk on. Every lane should then ask again. */
    public void replace(Schedule replacement) {
        readClocks();
        schedule = replacement;
    }

    /**
     * Queues a transfer behind the peer's earlier ones.
     *
     * @param length the number of bytes, at least 1
     * @param preferredChunk the transport's best chunk size, or {@code Long.MAX_VALUE} for all at once; it is used
     *     unless {@code pull.chunk} or the window asks for less
     * @param depth the most chunks that the peer may have in flight
     */
    public Transfer<T> add(T handle, Object lane, Object peer, long length, long preferredChunk, int depth) {
        if (length <= 0 || preferredChunk <= 0 || depth <= 0) {
            throw new IllegalArgumentException("a transfer's length (" + length + "), preferred chunk ("
                    + preferredChunk + ") and depth (" + depth + ") must all be positive");
        }
        Peer<T> sender = lanes.computeIfAbsent(lane, unused -> new Lane<>()).peer(peer);
        var transfer = new Transfer<>(handle, sender, length, preferredChunk, depth);
        sender.waiting.add(transfer);
        sender.lane.update(sender);
        return transfer;
    }

    /**
     * Admits the lane's next chunk, or returns null if none may start now. A transfer's chunks come in order of offset,
     * a peer's transfers in the order added, and the lane's peers take fair turns by bytes.
     */
    public @Nullable Chunk<T> next(Object lane) {
        Lane<T> asking = lanes.get(lane);
        if (asking == null || !asking.hasWork()) {
            return null;
        }
        readClocks();
        long length = nextLength(asking);
        Peer<T> peer = asking.first();
        return length == 0 || peer == null ? null : admit(peer, length);
    }

    /**
     * Returns how long the lane may sleep: 0 if {@link #next} would give a chunk, {@code Long.MAX_VALUE} if the passing
     * of time cannot change that, and otherwise at most a second. Ask again after any call that changes the lane's
     * transfers, and after {@link #replace}.
     */
    public long nanosUntilNext(Object lane) {
        Lane<T> asking = lanes.get(lane);
        if (asking == null || !asking.hasWork()) {
            return Long.MAX_VALUE;
        }
        readClocks();
        Windows windows = schedule.windows();
        if (windows == null || nextLength(asking) > 0) {
            return 0;
        }
        Span window = windows.atOrAfter(wall);
        long opens = window.opens() > wall
                ? window.opens()
                : windows.atOrAfter(window.shuts()).opens();
        long sleep = Math.min(opens - wall, LONGEST_SLEEP_NANOS);
        if (asking.crowdedOut) {
            sleep = Math.min(sleep, link.nanosUntilWriteOff(now));
            if (link.bytesInFlight() > asking.bytesOnLink) {
                sleep = Math.min(sleep, RIVAL_POLL_NANOS);
            }
        }
        return sleep;
    }

    /**
     * Reports that a chunk's read has ended. If it failed, {@link #remove} the transfer first, so that the time it took
     * is not mistaken for a rate.
     *
     * @throws IllegalStateException if the chunk has finished before
     */
    public void finished(Chunk<T> chunk) {
        if (chunk.finished) {
            throw new IllegalStateException("the chunk at offset " + chunk.offset() + " has already finished");
        }
        chunk.finished = true;
        Transfer<T> transfer = chunk.transfer();
        Peer<T> peer = transfer.peer;
        if (!transfer.abandoned) {
            long arrival = monotonicClock.getAsLong() - origin;
            peer.meter.finish(chunk.peerMark, chunk.load(), arrival);
            link.meter.finish(chunk.linkMark, chunk.load(), arrival);
        }
        link.remove(chunk);
        transfer.chunkFinished();
        peer.chunksInFlight--;
        peer.bytesInFlight -= chunk.load();
        peer.lane.update(peer);
    }

    /** Abandons a transfer: it gets no more chunks. Those in flight must still be passed to {@link #finished}. */
    public void remove(Transfer<T> transfer) {
        transfer.abandoned = true;
        if (transfer.peer.waiting.remove(transfer)) {
            transfer.peer.lane.update(transfer.peer);
        }
    }

    /**
     * Drops all that is known of a peer, and abandons its transfers. A peer's measured rate is kept between transfers,
     * so call this when its connection ends.
     */
    public void forget(Object peer) {
        for (Lane<T> lane : lanes.values()) {
            lane.forget(peer);
        }
        lanes.values().removeIf(lane -> !lane.hasPeers());
    }

    /**
     * Returns the monotonic time so far during which the windows were shut, for deadlines to leave out. It never falls,
     * and never grows faster than the monotonic clock, whatever the wall clock does.
     */
    public long shutNanos() {
        readClocks();
        return shutNanos;
    }

    /** Returns the time until a window opens, or 0 if one is open. */
    public long nanosUntilOpen() {
        readClocks();
        Windows windows = schedule.windows();
        return windows == null ? 0 : Math.max(0, windows.atOrAfter(wall).opens() - wall);
    }

    private void readClocks() {
        long elapsed = Math.max(0, monotonicClock.getAsLong() - origin - now);
        Windows windows = schedule.windows();
        if (windows != null) {
            shutNanos += windows.shutDuring(wall, elapsed);
        }
        now += elapsed;
        wall = wallClock.getAsLong();
        link.writeOffOverdue(now);
    }

    /** Returns the length of the chunk that the lane's first peer may start now, or 0 if the lane must wait. */
    private long nextLength(Lane<T> lane) {
        lane.crowdedOut = false;
        Windows windows = schedule.windows();
        if (windows == null) {
            lane.enter(null);
            Peer<T> peer = lane.first();
            return peer == null ? 0 : wanted(peer);
        }
        Span window = windows.atOrAfter(wall);
        if (window.opens() > wall) {
            return 0;
        }
        lane.enter(window);
        return fittedLength(lane, window.shuts() - wall);
    }

    private long fittedLength(Lane<T> lane, long nanosLeft) {
        for (Peer<T> peer = lane.first(); peer != null; peer = lane.first()) {
            long owed = lane.admittedInWindow() ? 0 : WindowFit.smallest(wanted(peer));
            long length = Math.max(owed, WindowFit.forPeer(peer, wanted(peer), nanosLeft));
            if (length > 0) {
                length = Math.max(owed, WindowFit.forLink(link, peer, length, nanosLeft, crowdedLanes()));
                lane.crowdedOut = length == 0;
                return length;
            }
            lane.rest(peer);
        }
        Peer<T> spare = WindowFit.isLinkSpare(link, nanosLeft) ? lane.recall() : null;
        return spare == null ? 0 : WindowFit.smallest(wanted(spare));
    }

    private long wanted(Peer<T> peer) {
        return Math.min(peer.oldest().wanted(), schedule.largestChunk());
    }

    private int crowdedLanes() {
        int count = 0;
        for (Lane<T> lane : lanes.values()) {
            count += lane.crowdedOut ? 1 : 0;
        }
        return count;
    }

    private Chunk<T> admit(Peer<T> peer, long length) {
        Transfer<T> transfer = peer.oldest();
        var chunk = new Chunk<>(
                transfer,
                length,
                wall,
                peer.meter.start(now, peer.bytesInFlight == 0),
                link.meter.start(now, link.bytesInFlight() == 0));
        if (transfer.isAllAdmitted()) {
            peer.waiting.remove(transfer);
        }
        peer.chunksInFlight++;
        peer.bytesInFlight += chunk.load();
        link.add(chunk, now);
        peer.lane.charge(peer, chunk.load());
        return chunk;
    }
}
