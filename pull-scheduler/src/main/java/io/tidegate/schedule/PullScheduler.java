package io.tidegate.schedule;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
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
    private final Map<Object, LaneQueue<T>> lanes = new HashMap<>();
    private final SharedLinkLoad<T> link = new SharedLinkLoad<>();

    private final Ranking ranking = new Ranking();
    private final Pacer pacer = new Pacer();
    private final YieldLimit yielding = new YieldLimit();

    /** The peers that have ever held, and whether they do now. */
    private final Map<Object, Boolean> holders = new HashMap<>();

    private Schedule schedule;
    private long wall;

    /** Monotonic time since {@link #origin}, so that it can be compared without regard to wrapping. */
    private long now;

    private int chunksInFlight;
    private @Nullable ToLongFunction<T> gate;

    /** Creates a scheduler. Windows follow the wall clock, and rates are measured on the monotonic one. */
    public PullScheduler(Schedule schedule, LongSupplier wallNanosSinceEpoch, LongSupplier monotonicNanos) {
        this.schedule = schedule;
        ranking.order = schedule.order;
        this.wallClock = wallNanosSinceEpoch;
        this.monotonicClock = monotonicNanos;
        this.origin = monotonicNanos.getAsLong();
        this.wall = wallNanosSinceEpoch.getAsLong();
    }

    /** Applies a new schedule from the next chunk on. Every lane should then ask again. */
    public void replace(Schedule replacement) {
        readClocks();
        schedule = replacement;
        pacer.reset();
        ranking.order = replacement.order;
        lanes.values().forEach(LaneQueue::reorder);
    }

    /**
     * Sets the caller's own policy, which is asked before each chunk. It returns 0 to admit the chunk, or else how many
     * nanoseconds that transfer waits while the others go on. Every lane should then ask again.
     */
    public void gate(@Nullable ToLongFunction<T> nanosToWait) {
        gate = nanosToWait;
        lanes.values().forEach(lane -> lane.takeBack(Long.MAX_VALUE));
    }

    /** Starts or ends a peer's hold, during which none of its chunks starts. From then on, its chunks are short. */
    public void hold(Object peer, boolean held) {
        holders.put(peer, held);
        for (LaneQueue<T> lane : lanes.values()) {
            PeerQueue<T> known = lane.find(peer);
            if (known != null) {
                known.holds = true;
                known.held = held;
                known.probing = true;
                lane.update(known);
            }
        }
    }

    /** Returns how many of a peer's chunks have been admitted and have not finished. */
    public int inFlight(Object peer) {
        int count = 0;
        for (LaneQueue<T> lane : lanes.values()) {
            PeerQueue<T> known = lane.find(peer);
            count += known == null ? 0 : known.chunksInFlight;
        }
        return count;
    }

    /** Returns how long before a peer's hold its chunks should stop, for it to have heard that the last has ended. */
    public long leadOf(Object peer) {
        long roundTrip = 0;
        for (LaneQueue<T> lane : lanes.values()) {
            PeerQueue<T> known = lane.find(peer);
            roundTrip = known == null ? roundTrip : known.meter.roundTrip();
        }
        return WindowFit.holdNanos(roundTrip) + roundTrip;
    }

    /** What {@code pull.yield} allows in flight, and the queueing delay that it sees. */
    public record Yield(long bytes, long queueNanos) {}

    /** Returns null without {@code pull.yield}. */
    public @Nullable Yield yielding() {
        return schedule.yields ? new Yield(yielding.bytes(), yielding.queueNanos()) : null;
    }

    /** Returns whether any transfer wants a chunk, and lacks only the schedule's leave. */
    public boolean hasWork() {
        return lanes.values().stream().anyMatch(LaneQueue::hasWork);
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
        PeerQueue<T> sender =
                lanes.computeIfAbsent(lane, unused -> new LaneQueue<>(ranking)).peer(peer);
        sender.holds = holders.containsKey(peer);
        sender.held = holders.getOrDefault(peer, false);
        var transfer = new Transfer<>(handle, sender, ranking.nextTicket(), length, preferredChunk, depth);
        sender.waiting.add(transfer);
        sender.lane.update(sender);
        return transfer;
    }

    /**
     * Admits the lane's next chunk, or returns null if none may start now. A transfer's chunks come in order of offset,
     * a peer's transfers in the order added, and the lane's peers take fair turns by bytes.
     */
    public @Nullable Chunk<T> next(Object lane) {
        LaneQueue<T> asking = lanes.get(lane);
        if (asking == null || !asking.hasWork()) {
            return null;
        }
        readClocks();
        asking.takeBack(now);
        while (true) {
            long length = nextLength(asking);
            PeerQueue<T> peer = asking.first();
            if (length == 0 || peer == null || nanosUntilTurn(asking, peer, length) > 0) {
                return null;
            }
            long wait = gate == null ? 0 : gate.applyAsLong(peer.oldest().handle());
            if (wait <= 0) {
                return admit(peer, length);
            }
            asking.setAside(peer.oldest(), now + Math.min(wait, Long.MAX_VALUE / 2));
        }
    }

    /**
     * Returns how long the lane may sleep: 0 if {@link #next} would give a chunk, {@code Long.MAX_VALUE} if the passing
     * of time cannot change that, and otherwise the time to wait. Ask again after any call that changes the lane's
     * transfers, and after {@link #replace}.
     */
    public long nanosUntilNext(Object lane) {
        LaneQueue<T> asking = lanes.get(lane);
        if (asking == null || !asking.hasWork()) {
            return Long.MAX_VALUE;
        }
        readClocks();
        long untilBack = asking.takeBack(now);
        long length = nextLength(asking);
        PeerQueue<T> peer = asking.first();
        if (length > 0 && peer != null) {
            return nanosUntilTurn(asking, peer, length);
        }
        Windows windows = schedule.windows();
        if (windows == null) {
            return untilBack;
        }
        Span window = windows.atOrAfter(wall);
        long opens = window.opens() > wall
                ? window.opens()
                : windows.atOrAfter(window.shuts()).opens();
        long sleep = Math.min(Math.min(opens - wall, untilBack), LONGEST_SLEEP_NANOS);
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
        finished(chunk, chunk.length());
    }

    /** The same for a chunk of which only so many first bytes count. The rest is admitted again, before its transfer's further bytes. */
    public void finished(Chunk<T> chunk, long arrived) {
        if (chunk.finished) {
            throw new IllegalStateException("the chunk at offset " + chunk.offset() + " has already finished");
        }
        chunk.finished = true;
        Transfer<T> transfer = chunk.transfer();
        PeerQueue<T> peer = transfer.peer;
        if (!transfer.abandoned && arrived < chunk.length()) {
            transfer.giveBack(chunk.offset() + arrived, chunk.offset() + chunk.length());
            if (!transfer.isAside) {
                peer.waiting.add(transfer);
            }
        }
        if (!transfer.abandoned && arrived > 0) {
            long arrival = monotonicClock.getAsLong() - origin;
            peer.meter.finish(chunk.peerMark, chunk.load(), arrival);
            link.meter.finish(chunk.linkMark, chunk.load(), arrival);
            if (schedule.yields) {
                yielding.arrived(chunk, arrival);
            }
        }
        link.remove(chunk);
        transfer.chunkFinished();
        chunksInFlight--;
        peer.lane.chunksInFlight--;
        peer.chunksInFlight--;
        peer.bytesInFlight -= chunk.load();
        peer.meter.flowsOn(peer.bytesInFlight);
        link.meter.flowsOn(link.bytesInFlight());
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
        holders.remove(peer);
        for (LaneQueue<T> lane : lanes.values()) {
            lane.forget(peer);
        }
        lanes.values().removeIf(lane -> !lane.hasPeers());
    }

    private void readClocks() {
        now = Math.max(now, monotonicClock.getAsLong() - origin);
        wall = wallClock.getAsLong();
        link.writeOffOverdue(now);
    }

    /** Returns how long a peer that could start a chunk must wait for what all lanes share: the rate, and the reads. */
    private long nanosUntilTurn(LaneQueue<T> lane, PeerQueue<T> peer, long length) {
        if (!schedule.isShared()) {
            return 0;
        }
        if (chunksInFlight >= schedule.concurrency) {
            return lane.chunksInFlight == chunksInFlight && lanes.size() == 1 ? LONGEST_SLEEP_NANOS : RIVAL_POLL_NANOS;
        }
        if (schedule.yields && !yielding.hasRoom(peer, link.bytesInFlight(), length, now)) {
            return Math.min(
                    link.nanosUntilWriteOff(now),
                    link.bytesInFlight() > lane.bytesOnLink ? RIVAL_POLL_NANOS : LONGEST_SLEEP_NANOS);
        }
        long wait = Math.max(pacer.nanosUntilNext(now), yielding.nanosUntilNext(now));
        for (LaneQueue<T> rival : lanes.values()) {
            PeerQueue<T> first = rival.first();

            if (wait == 0 && first != null && Ranking.FIRST.compare(first, peer) < 0 && !mayOvertake(peer, first)) {
                wait = RIVAL_POLL_NANOS;
            }
        }
        return wait;
    }

    /** Under {@code pull.yield} alone, strict turns would leave the link idle while the other lane sleeps. */
    private boolean mayOvertake(PeerQueue<T> peer, PeerQueue<T> rival) {
        return !schedule.limitsRate()
                && schedule.concurrency == Integer.MAX_VALUE
                && peer.served - rival.served < 32.0 * yielding.bytes();
    }

    /** Returns the length of the chunk that the lane's first peer may start now, or 0 if the lane must wait. */
    private long nextLength(LaneQueue<T> lane) {
        lane.crowdedOut = false;
        Windows windows = schedule.windows();
        if (windows == null) {
            lane.enter(null);
            PeerQueue<T> peer = firstWithRoom(lane);
            return peer == null ? 0 : wanted(peer);
        }
        Span window = windows.atOrAfter(wall);
        if (window.opens() > wall) {
            return 0;
        }
        lane.enter(window);
        return fittedLength(lane, window.shuts() - wall);
    }

    private long fittedLength(LaneQueue<T> lane, long nanosLeft) {
        for (PeerQueue<T> peer = firstWithRoom(lane); peer != null; peer = firstWithRoom(lane)) {
            long owed = lane.admittedInWindow() ? 0 : WindowFit.smallest(wanted(peer));
            long length = Math.max(owed, WindowFit.forPeer(peer, peer.depth(schedule), wanted(peer), nanosLeft));
            if (length > 0) {
                length = Math.max(owed, WindowFit.forLink(link, peer, length, nanosLeft, crowdedLanes()));
                lane.crowdedOut = length == 0;
                return length;
            }
            lane.rest(peer);
        }
        PeerQueue<T> spare = WindowFit.isLinkSpare(link, nanosLeft) ? lane.recall() : null;
        return spare == null ? 0 : WindowFit.smallest(wanted(spare));
    }

    /** The link's count leaves out overdue chunks. But a peer that yields gets no more than the limit, however late those are. */
    private @Nullable PeerQueue<T> firstWithRoom(LaneQueue<T> lane) {
        PeerQueue<T> peer = lane.first();
        for (;
                peer != null && schedule.yields && !yielding.hasRoom(peer, peer.bytesInFlight, wanted(peer), now);
                peer = lane.first()) {
            lane.rest(peer);
        }
        return peer;
    }

    private long wanted(PeerQueue<T> peer) {
        long wanted = Math.min(peer.oldest().wanted(), schedule.largestChunk());
        wanted = schedule.yields ? Math.min(wanted, yielding.largestChunk(peer, peer.depth(schedule), now)) : wanted;
        return peer.holds ? Math.min(wanted, WindowFit.forHolder(peer)) : wanted;
    }

    private int crowdedLanes() {
        int count = 0;
        for (LaneQueue<T> lane : lanes.values()) {
            count += lane.crowdedOut ? 1 : 0;
        }
        return count;
    }

    private Chunk<T> admit(PeerQueue<T> peer, long length) {
        boolean cut = schedule.yields && length >= yielding.largestChunk(peer, peer.depth(schedule), now);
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
        pacer.charge(length, schedule.rate, now);
        chunksInFlight++;
        peer.lane.chunksInFlight++;
        peer.chunksInFlight++;
        peer.probing = false;
        peer.bytesInFlight += chunk.load();
        link.add(chunk, now);
        chunk.admittedAt = now;
        chunk.alone = link.bytesInFlight() == chunk.load();
        chunk.limited = cut || 2 * link.bytesInFlight() >= yielding.bytes();
        if (schedule.yields) {
            yielding.admitted(chunk, now);
        }
        peer.lane.charge(peer, chunk.load());
        return chunk;
    }
}
