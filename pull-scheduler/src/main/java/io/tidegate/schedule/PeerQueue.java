package io.tidegate.schedule;

import java.util.Comparator;
import java.util.TreeSet;

/** One sender's transfers on one lane, and what is known of its speed. Guarded by the scheduler's caller. */
final class PeerQueue<T> {
    final LaneQueue<T> lane;
    final RateMeter meter = new RateMeter(WindowFit.SMALLEST_CHUNK);

    final YieldLimit.BaseDelay base = new YieldLimit.BaseDelay();

    /** The transfers with bytes not yet admitted, oldest first. */
    final TreeSet<Transfer<T>> waiting = new TreeSet<>(Comparator.comparingLong(transfer -> transfer.serial));

    int chunksInFlight;
    long bytesInFlight;

    boolean held;

    /** Whether the peer has ever held, and so may soon wait for its chunks in flight again. */
    boolean holds;

    /** Whether its next chunk is the first since a hold, and so has the link to itself to measure the round trip. */
    boolean probing;

    double served;

    /** With {@link #ticket}, the peer's place in its lane's queue. Neither may change while it is queued. */
    double rank;

    long ticket;
    boolean queued;

    PeerQueue(LaneQueue<T> lane, long ticket) {
        this.lane = lane;
        this.ticket = ticket;
    }

    Transfer<T> oldest() {
        return waiting.first();
    }

    /** Returns how many chunks it may have in flight. */
    int depth() {
        return holds ? Math.min(2, oldest().depth) : oldest().depth;
    }

    /** The same under {@code pull.concurrency}. */
    int depth(Schedule schedule) {
        return (int) Math.min(depth(), schedule.concurrency);
    }

    boolean wantsChunk() {
        return !held && !waiting.isEmpty() && chunksInFlight < depth();
    }
}
