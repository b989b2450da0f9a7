package io.tidegate.schedule;

/** Spaces chunks so that all peers together keep to {@code pull.rate}. Guarded by the scheduler's caller. */
final class Pacer {
    /** A lane that wakes late may catch up by this much. No more is ever saved up. */
    static final long SLACK_NANOS = 5_000_000;

    private static final int CHUNKS_PER_SECOND = 100;

    private long nextAt;

    static long largestChunk(long rate) {
        return rate == Long.MAX_VALUE ? rate : Math.max(1, rate / CHUNKS_PER_SECOND);
    }

    long nanosUntilNext(long now) {
        return Math.max(0, nextAt - now);
    }

    void charge(long bytes, long rate, long now) {
        if (rate != Long.MAX_VALUE) {
            nextAt = Math.max(nextAt, now - SLACK_NANOS) + (long) Math.ceil(bytes * 1e9 / rate);
        }
    }

    void reset() {
        nextAt = 0;
    }
}
