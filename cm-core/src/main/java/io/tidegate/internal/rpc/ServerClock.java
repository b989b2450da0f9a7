package io.tidegate.internal.rpc;

/**
 * Converts a time on this process's monotonic clock to the server's, erring early. A reading is old when it arrives,
 * so each is a lower bound on the clocks' difference, and the highest is kept. Its requester's lock guards it.
 */
final class ServerClock {
    /** Clocks are taken to drift apart by at most one part in this many. */
    private static final long DRIFT = 10_000;

    private boolean known;
    private long offset;
    private long readAt;

    void read(long serverNanos, long now) {
        if (!known || serverNanos - atServer(now) > 0) {
            known = true;
            offset = serverNanos - now;
            readAt = now;
        }
    }

    boolean isKnown() {
        return known;
    }

    long atServer(long nanos) {
        return nanos + offset - (nanos - readAt) / DRIFT;
    }
}
