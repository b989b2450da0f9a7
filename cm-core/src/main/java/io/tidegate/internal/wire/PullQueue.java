package io.tidegate.internal.wire;

/** One channel's incoming bodies, which get their memory in order. It belongs to the loop, and needs no closing. */
public interface PullQueue {
    /**
     * Pulls a body into blocks of these lengths, which add up to its own.
     *
     * @param sequence the event's, for the trace
     * @param onEnded run once, by the loop, after the outcome is set; if the connection ends, before its channels hear
     *     of that
     */
    void add(IncomingBody body, long sequence, long[] partLengths, Runnable onEnded);
}
