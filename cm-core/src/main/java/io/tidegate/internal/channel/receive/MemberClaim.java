package io.tidegate.internal.channel.receive;

import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.wire.RunFrame;

/**
 * The events that a group's member is committed to. Its consumer claims a few at a time, so the loop can give the rest
 * back at once when they are recalled, however long a handler takes. Its monitor guards it, and is taken before the
 * {@link AckSender}'s.
 */
final class MemberClaim {
    /** A member that runs ahead, and gets through a claim in this time, does not acknowledge each event. */
    private static final long FAST_NANOS = 200_000;

    private final AckSender acks;
    private final LoopScheduler loop;

    /** Indexes of the channel's log: the end of the claim, and the events that were returned and have to be passed. */
    private long end;

    private long returnedFrom = Long.MAX_VALUE;
    private long returnedTo;

    /** The totals up to the last returned event. Whoever gets the events is told of their gaps. */
    private Gaps returnedGaps = Gaps.NONE;

    private long claimedAt;
    private boolean ahead;
    private boolean prompt = true;

    MemberClaim(AckSender acks, LoopScheduler loop) {
        this.acks = acks;
        this.loop = loop;
    }

    // For the consumer, when it has come to the end of its claim.

    /** Claims events from an index on, and returns their end; which is that index if its event has been returned. */
    synchronized long renew(long index) {
        long now = loop.now();
        setPrompt(!ahead || now - claimedAt > FAST_NANOS);
        claimedAt = now;
        end = Math.min(index + RunFrame.MEMBER_EVENTS, returnedFrom);
        return end;
    }

    /** Moves a position past the returned events. */
    synchronized void skipReturned(LogPosition<?> position) {
        returnedFrom = Long.MAX_VALUE;
        end = returnedTo;
        position.skipTo(end);
        position.tellGaps(returnedGaps);
    }

    // For the loop.

    synchronized boolean isAhead() {
        return ahead;
    }

    synchronized void runAhead() {
        ahead = true;
    }

    /** Gives back the events that are not claimed, but none before the index {@code kept}, and returns their count. */
    synchronized long recall(long kept, EventLog<?> log) {
        long received = log.appendedCount();
        ahead = false;
        setPrompt(true);
        long from = Math.max(end, kept);
        long count = returnedFrom == Long.MAX_VALUE ? Math.max(0, received - from) : 0;
        if (count > 0) {
            returnedFrom = from;
            returnedTo = received;
            returnedGaps = log.gaps();
        }
        acks.returned(count);
        return count;
    }

    private void setPrompt(boolean wanted) {
        if (prompt != wanted) {
            prompt = wanted;
            acks.setPrompt(wanted);
        }
    }
}
