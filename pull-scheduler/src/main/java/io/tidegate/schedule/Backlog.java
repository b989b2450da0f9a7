package io.tidegate.schedule;

import java.util.Optional;

/**
 * Counts the bytes that are announced and not yet pulled, and tells when a schedule cannot keep up with them. It takes
 * its times from the caller, and is not thread-safe.
 */
public final class Backlog {
    private static final int REVIEWS = 3;

    /** With short periods, a few windows are only a moment, such as a start with cold memory. */
    private static final long SHORTEST_NANOS = 5_000_000_000L;

    /** Publishers that run out of memory slow down to the pulled rate, so the backlog need not grow to be a sign. */
    private static final double KEEPS_COMING = 0.9;

    private long bytes;
    private double arrived;
    private double pulled;
    private long since;
    private int reviews;

    /** A backlog that has lasted, with the rates over that time in bytes a second. */
    public record Shortfall(long backlog, double incoming, double pulled) {}

    public long bytes() {
        return bytes;
    }

    public void arrived(long length) {
        bytes += length;
        arrived += (double) length;
    }

    /** Counts bytes out, whether they were pulled or given up. */
    public void left(long length) {
        bytes -= length;
        pulled += (double) length;
        if (bytes == 0) {
            reviews = 0;
        }
    }

    /**
     * Looks at the backlog at the end of a window, or every so often under a rate. It is a shortfall if it has not
     * been empty for several reviews, while about as much came as went: a burst that is draining is none.
     */
    public Optional<Shortfall> review(long now) {
        if (bytes == 0) {
            return Optional.empty();
        }
        if (reviews++ == 0) {
            since = now;
            arrived = 0;
            pulled = 0;
        }
        if (reviews <= REVIEWS || now - since < SHORTEST_NANOS || arrived == 0 || arrived < KEEPS_COMING * pulled) {
            return Optional.empty();
        }
        double seconds = Math.max(1, now - since) / 1e9;
        return Optional.of(new Shortfall(bytes, arrived / seconds, pulled / seconds));
    }
}
