package io.tidegate.internal.log;

/**
 * What a stream had lost by some point in its log, as totals since its start. What lies between two points is a
 * subtraction, so no cursor can pass a gap unawares, however it moves. Immutable.
 */
public record Gaps(long missed, long restarts) {
    public static final Gaps NONE = new Gaps(0, 0);

    /** Returns the totals after one more gap. They stop short of overflowing, whatever a peer claims. */
    public Gaps plus(long more, boolean restarted) {
        return new Gaps(missed + Math.min(more, Long.MAX_VALUE / 4 - missed), restarts + (restarted ? 1 : 0));
    }
}
