package io.tidegate.datagram.protocol;

/** What is known of a path's round trip, in nanoseconds. Its session's owner guards it. */
final class RoundTrip {
    /** How long a receiver may keep an acknowledgement back, and how late a timer may be. */
    static final long TICK = 1_000_000;

    private static final long GUESS = 100 * TICK;

    long smoothed = GUESS;
    long latest = GUESS;
    long least = GUESS;
    private long variation = GUESS / 2;
    boolean known;

    /** @param delay how long the peer says that it kept its answer back */
    void sample(long nanos, long delay) {
        latest = Math.max(1, nanos);
        least = known ? Math.min(least, latest) : latest;
        long own = Math.max(least, latest - delay);
        variation = known ? (3 * variation + Math.abs(smoothed - own)) / 4 : own / 2;
        smoothed = known ? (7 * smoothed + own) / 8 : own;
        known = true;
    }

    /** Returns how long to wait for an answer before asking for one. */
    long timeout(boolean wasAskedFor) {
        return smoothed + Math.max(4 * variation, TICK / 4) + (wasAskedFor ? 0 : 2 * TICK);
    }
}
