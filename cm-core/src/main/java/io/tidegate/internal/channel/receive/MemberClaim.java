package io.tidegate.internal.channel.receive;

import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.PeerLink;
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
    private final PeerLink peer;
    private final Runnable pause;
    private final Runnable resume;

    /** Indexes of the channel's log: the end of the claim, and the events that were returned and have to be passed. */
    private long end;

    private long returnedFrom = Long.MAX_VALUE;
    private long returnedTo;

    /** The totals up to the last returned event. Whoever gets the events is told of their gaps. */
    private Gaps returnedGaps = Gaps.NONE;

    private long claimedAt;
    private boolean ahead;
    private boolean prompt = true;

    /** The last pause of this process that has been dealt with, and whether the consumer waits because of it. */
    private long pausesSeen;

    private boolean waiting;

    MemberClaim(InChannel channel, Runnable pause, Runnable resume) {
        this.pause = pause;
        this.resume = resume;
        acks = channel.acks;
        loop = channel.subscription.host.loop();
        peer = channel.peer;
        pausesSeen = peer.longPauses(loop.now());
    }

    // For the consumer, when it has come to the end of its claim.

    /**
     * After a long pause of this process, its publisher may have given the backlog to others. Then this asks for a recall,
     * and pauses the consumer until that or the loss comes, and returns true.
     */
    synchronized boolean awaitsRecall() {
        long pauses = ahead ? peer.longPauses(loop.now()) : pausesSeen;
        if (pauses != pausesSeen) {
            pausesSeen = pauses;
            waiting = true;
            pause.run();
            acks.signal(FrameType.PAUSED);
        }
        return waiting;
    }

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

    /** Ends its running ahead, as no recall can come any more. */
    synchronized void keepAll() {
        ahead = false;
        setPrompt(true);
        if (waiting) {
            waiting = false;
            resume.run();
        }
    }

    /** Gives back the events that are not claimed, but none before the index {@code kept}, and returns their count. */
    synchronized long recall(long kept, EventLog<?> log) {
        long received = log.appendedCount();
        keepAll();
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
