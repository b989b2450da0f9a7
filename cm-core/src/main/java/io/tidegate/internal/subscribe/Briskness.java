package io.tidegate.internal.subscribe;

/**
 * Tells whether a consumer is finishing large events at a gigabyte a second or more. Each byte that it finishes buys a
 * nanosecond, and a few milliseconds can be saved up, to outlast a pause. Thread-safe.
 */
final class Briskness {
    private static final long MOST_SAVED_NANOS = 4_000_000;

    private long finishedAt;
    private long saved;

    synchronized void finished(long bytes, long now) {
        saved = Math.min(nanosLeft(now), MOST_SAVED_NANOS) + bytes;
        finishedAt = now;
    }

    /** Returns how long it still counts as brisk if it finishes nothing more, or 0 if it does not now. */
    synchronized long nanosLeft(long now) {
        return saved == 0 ? 0 : Math.max(0, saved - (now - finishedAt));
    }
}
