package io.tidegate.internal.channel.send;

import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.RunFrame;

/**
 * How much of a group's work one member gets. It has little in hand, so that work goes to whoever is free. But a sole
 * member with a backlog <i>runs ahead</i>, as far as its credit goes, and what it has not begun is recalled when another
 * joins. The cursor lock guards it.
 */
final class MemberShare {
    private enum State {
        SHARING,
        AHEAD,
        RECALLING
    }

    private final OutChannel channel;
    private State state = State.SHARING;

    /** The count of events sent, as of the last two large ones. A member has no more than two. */
    private long lastLarge;

    private long largeBeforeLast;

    /** It runs ahead only once it has taken so many events: some at first, and later all that it has returned. */
    private long aheadAfter = RunFrame.MEMBER_EVENTS;

    /** The credit spent as of the last recall. A stuck member returns none of it, which must not hold up its group. */
    private long waivedCredit;

    MemberShare(OutChannel channel) {
        this.channel = channel;
    }

    /** {@code mayRunAhead} holds for a sole member while no large event is unhandled, as those cannot be recalled. */
    void review(boolean mayRunAhead) {
        if (state == State.AHEAD && !mayRunAhead) {
            state = State.RECALLING;
            aheadAfter = channel.sentCount();
            waivedCredit = channel.spent();
            channel.signal(FrameType.RECALL);
        } else if (state == State.SHARING
                && mayRunAhead
                && channel.takenCount() >= aheadAfter
                && channel.untaken() + channel.place.cursor.pending() > RunFrame.MEMBER_EVENTS) {
            state = State.AHEAD;
            channel.signal(FrameType.AHEAD);
        }
    }

    /** Returns how many more events it may be sent now. */
    long room() {
        return switch (state) {
            case AHEAD -> Long.MAX_VALUE;
            case RECALLING -> 0;
            case SHARING ->
                largeBeforeLast <= channel.takenCount() ? Math.max(0, RunFrame.MEMBER_EVENTS - channel.untaken()) : 0;
        };
    }

    boolean isAhead() {
        return state == State.AHEAD;
    }

    long waivedCredit() {
        return waivedCredit;
    }

    void sentLarge() {
        largeBeforeLast = lastLarge;
        lastLarge = channel.sentCount();
    }

    /** The member has answered the recall, and will pass so many of its last events unhandled. */
    void returned(long count) {
        if (state != State.RECALLING || count < 0 || count > channel.untaken()) {
            throw new ProtocolException("it returned " + count + " events that were not recalled");
        }
        state = State.SHARING;
    }
}
