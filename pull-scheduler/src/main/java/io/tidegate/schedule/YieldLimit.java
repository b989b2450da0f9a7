package io.tidegate.schedule;

/**
 * The policy {@code pull.yield}: how many bytes all peers together may have in flight. It follows the delay from grant to data, so that they
 * add only a little to the link's queue. Guarded by the scheduler's caller.
 */
final class YieldLimit {
    /** The queue that it aims for. That is enough to keep a link busy while a thread wakes. */
    private static final long TARGET_NANOS = 150_000;

    /** The least of so many delays counts, as one late thread is no queue. */
    private static final int SAMPLES = 3;

    /** This often the link is emptied, to see whether a way has become longer. */
    private static final long DRAIN_NANOS = 2_000_000_000L;

    private final long[] queues = new long[SAMPLES];
    private double bytes = (double) WindowFit.SMALLEST_CHUNK;
    private long samples;
    private long admissions;
    private long drainAt;
    private long nextAt;
    private long queueNanos;

    /** The least delay of one peer's chunks in the last half minute or more. */
    static final class BaseDelay {
        private static final long MEMORY_NANOS = 30_000_000_000L;

        private long earlier = Long.MAX_VALUE;
        private long lately = Long.MAX_VALUE;
        private long since;

        private long nanos() {
            return lately == Long.MAX_VALUE ? 0 : Math.min(earlier, lately);
        }

        /** Delays vary more on a longer way. */
        private long target() {
            return Math.max(TARGET_NANOS, nanos() / 8);
        }

        /** Only a chunk that had the link to itself can raise it. */
        private void add(long delay, boolean alone, long now) {
            if (alone && now - since > MEMORY_NANOS) {
                earlier = lately;
                lately = delay;
                since = now;
            }
            lately = Math.min(lately, delay);
        }
    }

    long bytes() {
        return (long) bytes;
    }

    long queueNanos() {
        return queueNanos;
    }

    /** Returns a chunk that crosses in well under the target, or as near as the peer's depth allows. */
    long largestChunk(PeerQueue<?> peer, int depth, long now) {
        // On a long link one peer's chunks must add up to the limit, by which they are paced.
        double parts = peer.base.nanos() > 4 * TARGET_NANOS ? depth : Math.min(2.0 * depth, 13);
        // Peers' chunks of one length would end together, and leave the link idle for a round trip.
        double stagger = 1 + admissions % 5 / 8.0;
        return probes(peer, now)
                ? WindowFit.SMALLEST_CHUNK
                : (long) (stagger * Math.max((double) WindowFit.SMALLEST_CHUNK, bytes / parts));
    }

    boolean hasRoom(PeerQueue<?> peer, long inFlight, long length, long now) {
        return inFlight == 0 || (!probes(peer, now) && inFlight + length <= bytes);
    }

    /** Returns whether a peer's next chunk must have the link to itself, as its first must. */
    private boolean probes(PeerQueue<?> peer, long now) {
        return now >= drainAt || peer.base.lately == Long.MAX_VALUE;
    }

    /** After a pause, a long link's whole limit at once would be a queue. */
    long nanosUntilNext(long now) {
        return Math.max(0, nextAt - now);
    }

    void admitted(Chunk<?> chunk, long now) {
        BaseDelay base = chunk.transfer().peer.base;
        admissions++;
        nextAt = Math.max(nextAt, now - base.target()) + (long) (chunk.load() / bytes * base.nanos());
        drainAt = now >= drainAt ? now + DRAIN_NANOS : drainAt;
    }

    /** Over a round trip, the limit moves to where the queue would be on target. It grows only while it is what limits. */
    void arrived(Chunk<?> chunk, long now) {
        BaseDelay base = chunk.transfer().peer.base;
        long delay = now - chunk.admittedAt;
        base.add(delay, chunk.alone, now);
        queues[(int) (samples++ % SAMPLES)] = delay - base.nanos();
        queueNanos = Long.MAX_VALUE;
        for (long queue : queues) {
            queueNanos = Math.min(queueNanos, queue);
        }
        double change = (double) (base.target() - queueNanos) / (base.nanos() + base.target());
        if (change < 0 || chunk.limited) {
            change = queueNanos < base.target() / 4 ? Math.max(change, 0.15) : Math.max(change, -0.5);
            bytes = Math.max((double) WindowFit.SMALLEST_CHUNK, bytes + change * chunk.load());
        }
    }
}
