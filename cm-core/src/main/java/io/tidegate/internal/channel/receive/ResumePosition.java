package io.tidegate.internal.channel.receive;

import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * How far a subscription has come with one publisher's stream, over all its channels. A channel that takes the place of
 * a broken one waits until that is drained, so order holds across a redial, and the gap is a subtraction. It belongs to
 * the loop.
 */
final class ResumePosition {
    /** The channels that are not drained yet. The first is running. */
    private final ArrayDeque<InChannel> channels = new ArrayDeque<>(1);

    private final ResumePositions owner;

    /** What its {@link ResumePositions} knows it by. */
    Object key;

    /** The publication of the last channel that ran, or 0 before the first. */
    private long publisher;

    /** The sequence of the last event that was taken, or known to be missed. */
    private long last;

    /** That channel's {@code run}; and the sequence after which a log should send again, if it is not {@link #last}. */
    private long run;

    private long finished = Long.MAX_VALUE;

    /** Whether that publication submits again whatever the one before may have lost. */
    private boolean resumes;

    private long missed;
    private long untold;
    private boolean restarted;

    /** Whether that publication's last event has been taken, its end has come, and its end has been counted. */
    private boolean delivered;

    private boolean ended;
    private long counted;

    /** Whether it counts as given up; and whether nothing of it counts, as another position has resumed its stream. */
    private boolean lost;

    private boolean overtaken;
    /** How many of the channels that wait were overtaken with it. */
    private int overtakenWaiting;

    /** How many channels it has had. */
    private long serial;
    /** The request and the OPEN of the newest, if that is of a dialled log, which may move to another request. */
    private @Nullable SubscribeRequest request;

    private Messages.@Nullable Open newestOpen;

    ResumePosition(ResumePositions owner, Object key) {
        this.owner = owner;
        this.key = key;
    }

    void add(InChannel channel) {
        InChannel former = channels.peekLast();
        if (former != null
                && !former.hasEnded()
                && former.peer != channel.peer
                && former.open.publisher() == channel.open.publisher()) {
            former.peer.lose("it came back on a new connection");
        }
        serial++;
        countLoss(false);
        boolean movable = channel.open.isStored() && channel.request.owner != null;
        request = movable ? channel.request : null;
        newestOpen = movable ? channel.open : null;
        channels.add(channel);
        if (former == null) {
            start(channel);
        }
    }

    /** Tells the publisher of the last event that has come, so that a new place does not begin before the next. */
    void resume(PeerLink peer) {
        InChannel newest = channels.peekLast();
        if (newest == null) {
            peer.writer().send(0, new Messages.Resume(publisher, Math.min(finished, last), last));
            return;
        }
        long identity = newest.open.publisher();
        long received = !newest.open.resends()
                ? newest.lastReceived()
                : channels.stream()
                        .filter(channel -> channel.open.publisher() == identity)
                        .mapToLong(InChannel::lastReceived)
                        .reduce(identity == publisher ? last : 0, Math::max);
        long after = Math.min(finishedBy(newest), newest.lastReceived());
        peer.writer().send(0, new Messages.Resume(identity, after, received));
    }

    /** A log sends again all from the oldest event that is not handled, as a place in memory does. */
    private static long finishedBy(InChannel channel) {
        return channel.open.isStored() && channel.open.resends() ? channel.acks.lastFinished() : Long.MAX_VALUE;
    }

    boolean isOf(SubscribeRequest one) {
        return request == null || request == one;
    }

    /** Hands it over to another request, if a later publication of its log has opened a channel for that. */
    boolean moveTo(SubscribeRequest other, Messages.Open open) {
        SubscribeRequest former = request;
        if (former == null
                || newestOpen == null
                || newestOpen.publisher() != open.publisher()
                || (newestOpen.run() == open.run() && !former.isCancelled())) {
            return false;
        }
        request = other;
        former.movedAway(open.stream());
        return true;
    }

    boolean isDelivered() {
        return delivered;
    }

    /** Returns a number that changes when a channel comes. */
    long serial() {
        return serial;
    }

    boolean isIdle() {
        return channels.isEmpty();
    }

    /** Returns whether a channel is of the publication that ran last. */
    boolean isAt(Messages.Open open) {
        return open.publisher() == publisher && open.run() == run;
    }

    /** Returns whether a channel is of the publication that came last, which may still wait for its turn. */
    boolean isNewest(Messages.Open open) {
        InChannel newest = channels.peekLast();
        return newest == null
                ? isAt(open)
                : newest.open.publisher() == open.publisher() && newest.open.run() == open.run();
    }

    boolean isOvertaken() {
        return overtaken;
    }

    /** A namesake has resumed its stream, and counts in its place. Its events and its loss are still reported. */
    void overtaken() {
        takeBackEnd();
        countLoss(false);
        overtaken = true;
        overtakenWaiting = Math.max(0, channels.size() - 1);
    }

    /** Its publisher has been given up. */
    void lost() {
        owner.outcomes.recovering(this, null);
        countLoss(!overtaken && !ended && channels.isEmpty());
    }

    private void countLoss(boolean isLost) {
        if (lost != isLost) {
            lost = isLost;
            owner.outcomes.countLoss(isLost);
        }
    }

    private void takeBackEnd() {
        if (!overtaken) {
            owner.outcomes.streamReopened(delivered, counted == publisher);
        }
        counted = 0;
    }

    /** The loop has seen a channel's end, or its loss. */
    void ending(InChannel channel) {
        if (channel == channels.peekLast() && !overtaken) {
            owner.vacated(this, channel.open, channel.isFinal());
        }
    }

    /**
     * The consumer has taken the stream's last event, so none follows that could tell of a gap.
     *
     * @param dropped how many events the publisher says were lost after that one
     */
    void delivered(InChannel channel, long dropped, boolean restartedAtEnd) {
        if (channel != channels.peekFirst()) {
            return;
        }
        if (!ended) {
            reportAtEnd(channel, delivered ? 0 : dropped, restartedAtEnd && !delivered);
        }
        if (!delivered) {
            delivered = true;
            if (!overtaken) {
                owner.outcomes.streamDelivered();
            }
            channel.request.tellOwner();
        }
    }

    /**
     * The running channel is drained, and the next may start.
     *
     * @param whole whether the stream's true end came
     */
    void drained(InChannel channel, boolean whole) {
        ReceiveCursor cursor = channel.cursor;
        last = Math.max(last, channel.acks.lastTaken());
        finished = finishedBy(channel);
        missed = cursor.missed + cursor.withdrawn;
        untold = cursor.untold + cursor.withdrawn;
        restarted = cursor.restarted;
        ended |= whole;
        channels.remove();
        if (channels.isEmpty()) {
            owner.idle(this);
        } else {
            start(channels.element());
        }
    }

    /** The consumer will take no more of a channel, whatever has come. */
    void abandoned(InChannel channel) {
        if (channel == channels.peekFirst()) {
            drained(channel, false);
        } else {
            channels.remove(channel);
        }
    }

    /** Returns whether a channel's end is news: a stream that has ended may come again after a redial. */
    boolean countsEnd(InChannel channel) {
        if (overtaken || (resumes && isOfAnotherPublication(channel.open))) {
            return false; // it has been resumed meanwhile
        }
        boolean news = counted != channel.open.publisher();
        counted = channel.open.publisher();
        return news;
    }

    private boolean isOfAnotherPublication(Messages.Open open) {
        return publisher != 0 && !isAt(open);
    }

    private static void reportAtEnd(InChannel channel, long lost, boolean restartedAtEnd) {
        ReceiveCursor cursor = channel.cursor;
        long untold = cursor.untold;
        boolean restarted = cursor.restarted;
        long dropped = lost + cursor.withdrawn;
        cursor.untold = 0;
        cursor.restarted = false;
        cursor.withdrawn = 0;
        SubscribedStream subscription = channel.subscription;
        String stream = "stream " + channel.open.stream();
        if (untold > 0 || restarted) {
            subscription.outcomes.failed(new PeerLostException(stream + " of " + channel.who()
                    + " ended while the connection was down"
                    + (restarted ? ", after a restart that may have lost events; besides, " : "; ")
                    + (subscription.options.where().isEmpty() ? "" : "up to ") + untold
                    + " of its events were missed"));
        }
        if (dropped > 0) {
            subscription.outcomes.failed(
                    new TidegateException(channel.who() + " dropped the last " + dropped + " events of " + stream));
        }
        if (restartedAtEnd) {
            subscription.outcomes.failed(new PeerLostException(
                    "the source of " + stream + " of " + channel.who() + " was restarted after its last event"));
        }
    }

    private void start(InChannel channel) {
        Messages.Open open = channel.open;
        boolean numbered = !channel.subscription.options.isGroup(); // members each see only some of the sequence
        boolean same = open.publisher() == publisher;
        resumes = open.resumes();
        if (resumes && isOfAnotherPublication(open)) {
            takeBackEnd();
        }
        overtaken &= overtakenWaiting > 0 || isAt(open);
        overtakenWaiting = Math.max(0, overtakenWaiting - 1);
        long gap;
        if (same) {
            if (open.run() != run) {
                delivered = false;
                ended = false;
                counted = 0;
            }
            // A stored place may have moved on, past events that a filter rejected or a namesake handled.
            boolean storedPlace = open.isStored()
                    && open.resends()
                    && !channel.subscription.options.name().isEmpty();
            gap = ended ? 0 : Math.max(open.missed(), numbered && !storedPlace ? open.sequence() - last : 0);
        } else {
            // A stream that this subscription was waiting for all along is missed from its start, unless a log has
            // that.
            boolean awaited = !open.isStored() && (publisher != 0 || channel.request.isAwaited());
            gap = Math.max(open.missed(), awaited && numbered ? open.sequence() : 0);
            missed = ended ? 0 : missed;
            untold = ended ? 0 : untold;
            restarted = publisher != 0 && !ended && (restarted || !resumes);
            publisher = open.publisher();
            last = 0;
            delivered = false;
            ended = false;
        }
        ReceiveCursor cursor = channel.cursor;
        cursor.missed = missed + gap;
        cursor.untold = untold + gap;
        cursor.restarted = restarted;
        cursor.start(numbered ? last : 0);
        run = open.run();
        last = Math.max(last, open.sequence());
        channel.wake();
        channel.review();
    }
}
