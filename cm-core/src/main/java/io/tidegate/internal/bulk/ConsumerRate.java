package io.tidegate.internal.bulk;

/**
 * Tells whether a consumer is finishing large events at a gigabyte a second or more. After it finishes n bytes it counts
 * as fast for n nanoseconds. Up to 4 ms of unused time carry over, so that a short pause changes nothing. Thread-safe.
 */
final class ConsumerRate {
    private static final long MOST_SAVED_NANOS = 4_000_000;

    private long finishedAt;
    private long saved;

    synchronized void finished(long bytes, long now) {
        saved = Math.min(nanosLeft(now), MOST_SAVED_NANOS) + bytes;
        finishedAt = now;
    }

    /** Returns how long it still counts as fast if it finishes nothing more, or 0 if it does not now. */
    synchronized long nanosLeft(long now) {
        return saved == 0 ? 0 : Math.max(0, saved - (now - finishedAt));
    }
}
