package io.tidegate.internal.subscribe;

import io.tidegate.internal.wire.Messages;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscription has come with one publisher's stream, on one channel. A channel that takes the place of a
 * broken one waits until that is finished, and carries on its trail, so order holds across a redial and the gap can be
 * counted. It belongs to the consumer, but for the fields that say otherwise.
 */
final class Trail {
    final long publisher;

    /** The loop's: the channel, until it is retired. */
    @Nullable
    InChannel channel;

    /** The loop's: the trail that waits for this one. */
    @Nullable
    Trail successor;

    /** The loop's: whether the stream's true end has come. */
    boolean complete;

    /** The sequence of the last event that was taken, or known to be missed. */
    long last;

    /** Events up to this sequence were taken on an earlier channel. */
    long takenBefore;

    /** Events lost since the last that was delivered. */
    long missed;

    /** How many of those nobody has been told of in any way. */
    long untold;

    /** How many of the missed ones lie after {@link #last}: dropped before an event that has not been taken yet. */
    private long droppedAhead;

    boolean restarted;
    boolean finished;

    /** Whether the stream's end has been counted. */
    boolean ended;

    private @Nullable Trail before;
    private final boolean counts;
    private final boolean single;

    /**
     * @param counts false in a group, whose members each see only some of the sequence
     * @param single whether the stream's end is also the end of the request
     */
    Trail(Messages.Open open, @Nullable Trail before, boolean counts, boolean single) {
        this.single = single;
        this.publisher = open.publisher();
        this.last = open.sequence();
        this.before = before;
        this.counts = counts;
        if (before != null) {
            before.successor = this;
        }
    }

    /** The stream was first published while the connection was down. */
    void missBeginning() {
        missed = counts ? last : 0;
        untold = missed;
    }

    /** The publisher dropped these just before its next event, which a break may yet cut off. */
    void dropped(long count) {
        missed += count;
        droppedAhead += count;
    }

    /** An event has been taken, or has failed. */
    void reached(long sequence) {
        last = Math.max(last, sequence);
        droppedAhead = 0;
    }

    /** Returns whether the channel's events may be taken. */
    boolean isRunning() {
        return before == null ? !finished : follow(before);
    }

    private boolean follow(Trail earlier) {
        if (!earlier.finished) {
            return false;
        }
        boolean same = earlier.publisher == publisher;
        if (!same && earlier.ended) {
            // A new publication of the name, which opened while the old one's end was still to come.
            missBeginning();
            before = null;
            finished = single;
            return !finished;
        }
        long gap = counts && !(same && earlier.ended) ? Math.max(0, last - (same ? earlier.last : 0)) : 0;
        missed = earlier.missed + Math.max(0, gap - (same ? earlier.droppedAhead : 0));
        untold = earlier.untold + gap;
        restarted = earlier.restarted || !same;
        takenBefore = same && counts ? earlier.last : 0;
        last = Math.max(last, takenBefore);
        ended = same && earlier.ended;
        before = null;
        return true;
    }
}
