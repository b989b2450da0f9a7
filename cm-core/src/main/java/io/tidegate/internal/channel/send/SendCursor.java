package io.tidegate.internal.channel.send;

import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.wire.FrameType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One subscriber's or group's way through a log. All that it is owed follows from its positions: an event is pending
 * from {@link #next} on, is dropped when that jumps over it, and is kept for redelivery from {@link #unhandledFrom} on. The
 * cursor lock guards it.
 */
final class SendCursor {
    /** How much a cursor sends before it lets others have the link, and the loop. */
    private static final int SPELL_BYTES = 128 * 1024;

    /** One channel, or one for each member, or none while the subscriber is away. */
    final List<OutChannel> channels = new ArrayList<>(1);

    final CursorAccount account = new CursorAccount();
    final @Nullable OwnLog own;
    /** Set once it has one. */
    @Nullable
    Place place;
    /** How many events its first subscriber asked for that are no longer kept. */
    long missedAtStart;

    DeliveryTerms terms;

    /** Whether nothing may be sent, because a newcomer has yet to accept what another left. */
    boolean suspended;

    /** Set if it is a group's. */
    private final @Nullable MemberChoice members;

    private final PublishedStream stream;
    private final EventLog<LargeEvent> log;
    private final LogPosition<LargeEvent> next;
    private final UnhandledEvents unhandled = new UnhandledEvents();

    /** Set once delivery is at least once. */
    private @Nullable LogPosition<LargeEvent> unhandledFrom;

    /** Set while events wait to be sent again: the first of them, or one before it. */
    private @Nullable LogPosition<LargeEvent> again;

    /** Whether events were left pending by the last spell of sending. */
    private boolean behind;

    /** A new channel's events come after this sequence: the last that was handled or, if none is sent twice, sent. */
    private long resumeAfter;

    /** The dropped events that no frame has told of yet. */
    private long gap;

    /** Makes one that follows a log of its own, whose events come after a sequence. */
    SendCursor(PublishedStream stream, DeliveryTerms terms, OwnLog own, long after) {
        this(stream, terms, own, own.log.start(), after);
    }

    private SendCursor(
            PublishedStream stream,
            DeliveryTerms terms,
            @Nullable OwnLog own,
            LogPosition<LargeEvent> start,
            long after) {
        this.stream = stream;
        this.terms = terms;
        this.own = own;
        members = terms.isGroup() ? new MemberChoice() : null;
        resumeAfter = after;
        log = own == null ? stream.log : own.log;
        next = start;
        unhandledFrom = terms.atLeastOnce() ? next.copy() : null;
    }

    /** Makes one for some last values and then the stream's log from a position on, all of which come after a sequence. */
    static SendCursor inMemory(
            PublishedStream stream,
            DeliveryTerms terms,
            @Nullable Filter where,
            List<LastValues.Value> retained,
            LogPosition<LargeEvent> start,
            long after) {
        return where == null && retained.isEmpty() && !OwnLog.isLatestPerKey(stream, terms)
                ? new SendCursor(stream, terms, null, start, after)
                : new SendCursor(stream, terms, new FilteredLog(stream, terms, where, retained, start), after);
    }

    // Sending.

    /** Sends what is pending, as far as credit and room allow, and then the stream's end if it has one. */
    void pump() {
        if (own != null) {
            fill(own);
        }
        for (int i = 0; i < channels.size(); i++) {
            channels.get(i).beginSpell();
        }
        long sent = members == null ? sendToOne() : sendToMembers(members);
        behind = !isDrained();
        for (int i = 0; i < channels.size(); i++) {
            channels.get(i).endSpell(behind, sent >= SPELL_BYTES);
        }
        if (behind && terms.drops()) {
            dropExcess(false);
        } else if (stream.isFinished() && !behind) {
            sendEnd();
        }
    }

    private void fill(OwnLog target) {
        target.roomUntil = roomUntil();
        target.fill(!channels.isEmpty());
        if (target.filter != null && target.filter.hasNewFailures()) {
            target.filter.tell(channels);
        }
    }

    private long sendToOne() {
        long sent = 0;
        while (sent < SPELL_BYTES
                && !channels.isEmpty()
                && !suspended
                && channels.get(0).isReady()) {
            if (behind && terms.drops()) {
                behind = false;
                dropExcess(true);
            }
            if (again == null && !hasNext()) {
                break;
            }
            sent += again != null ? resend(channels.get(0), again) : send(channels.get(0));
        }
        return sent;
    }

    private long sendToMembers(MemberChoice choice) {
        long sent = 0;
        while (sent < SPELL_BYTES && (again != null || hasNext())) {
            Object key = stream.keys == null ? null : nextKey(stream.keys);
            OutChannel member = choice.choose(channels, key);
            if (member == null) {
                break;
            }
            long before = member.sentCount();
            sent += again != null ? resend(member, again) : send(member);
            if (key != null && member.sentCount() > before) {
                choice.sent(member, key);
            }
        }
        return sent;
    }

    private Object nextKey(EventKeys keys) {
        LogPosition<LargeEvent> position = next;
        if (again != null) {
            position = again;
            position.skipTo(unhandled.againFrom());
            position.hasNext();
        }
        return keys.of(position.page(), position.at(), position.body());
    }

    /** Returns whether an event is pending, and first brings on those that wait outside the log if none is. */
    private boolean hasNext() {
        if (!next.hasNext() && own != null && own.waiting() + own.dropped() > 0) {
            countDropped(own.takeDropped());
            own.appendWaiting();
        }
        return next.hasNext();
    }

    private long send(OutChannel channel) {
        long from = next.index();
        long offset = next.offset();
        if (channel.send(next, Long.MAX_VALUE, gap, false)) {
            gap = 0;
            if (unhandledFrom != null) {
                unhandled.sent(channel.hand, from, next.index() - from);
            }
        }
        return next.offset() - offset;
    }

    private long resend(OutChannel channel, LogPosition<LargeEvent> before) {
        long from = unhandled.againFrom();
        before.skipTo(from);
        LogPosition<LargeEvent> position = before.copy();
        long offset = position.offset();
        if (position.hasNext() && channel.send(position, unhandled.againRun(), 0, unhandled.isAgainARepeat())) {
            unhandled.sent(channel.hand, from, position.index() - from);
            again = unhandled.againCount() > 0 ? position : null;
        }
        return position.offset() - offset;
    }

    /**
     * A subscriber that has seen the end does not come back, neither to repeat a lost ACK nor to take what another member
     * has not handled. So the end waits until nothing can have to be sent again.
     */
    private void sendEnd() {
        boolean waits = (terms.isGroup() || (terms.atLeastOnce() && stream.ended)) && queued() > 0;
        if (own != null && own.filter != null && !waits) {
            own.filter.tell(channels);
        }
        for (OutChannel channel : channels) {
            if (!waits) {
                sendEnd(channel, stream.ended ? 0 : FrameType.LEFT);
            } else if (stream.ended && !suspended) {
                channel.sendDrained(endFlags(), endMissed());
            }
        }
    }

    /** Ends a channel, with the gap that no event follows. */
    void sendEnd(OutChannel channel, int flags) {
        channel.sendEnd(flags | endFlags(), endMissed());
    }

    private int endFlags() {
        return lastGaps().restarts() > next.told().restarts() ? FrameType.RESTARTED : 0;
    }

    private long endMissed() {
        return gap + Math.max(0, lastGaps().missed() - next.told().missed());
    }

    private Gaps lastGaps() {
        return own == null ? stream.lastGaps : own.lastGaps();
    }

    // Overflow.

    /** Jumps over what a lossy subscriber may not keep. While it is stalled, whole segments are enough to free the log. */
    private void dropExcess(boolean exactly) {
        if (own != null && (own.newest != null || isServedInFull())) {
            return;
        }
        long before = next.index();
        long last = log.endIndex() - 1;
        if (terms.overflow() != Overflow.LATEST) {
            long offset = log.endOffset() - (terms.limit() - terms.window());
            next.approachBounds(offset, log.endBodyBytes() - terms.bodyLimit());
            while (exactly && next.offset() < offset && next.index() < last && next.hasNext()) {
                next.skipTo(next.index() + 1);
            }
        } else if (exactly) {
            next.skipTo(last);
        } else {
            next.approach(last);
        }
        countDropped(next.index() - before);
    }

    /** Drops an event whose memory is needed, and those that are pending before it. */
    void giveUp(LargeEvent event) {
        if (own != null && own.newest != null && own.newest.bodies().contains(event)) {
            own.newest.giveUp(event);
        } else {
            dropThrough(event.sequence);
        }
    }

    /** Drops the pending events up to a sequence. */
    void dropThrough(long sequence) {
        long before = next.index();
        if (own == null) {
            next.skipTo(Math.min(sequence, log.endIndex()));
        }
        while ((sequence == Long.MAX_VALUE ? hasNext() : next.hasNext()) && next.sequence() <= sequence) {
            next.skipTo(next.index() + 1);
        }
        countDropped(next.index() - before);
    }

    /** Returns whether nothing may be dropped now: it is lossless, or still in a replay that it asked for. */
    boolean isServedInFull() {
        return terms.isLossless()
                || (own instanceof ReplayLog replay
                        && replay.replayedTo > 0
                        && (next.hasNext() ? next.sequence() : replay.scanned() + 1) <= replay.replayedTo);
    }

    /** Returns whether nothing is pending, and a subscriber has taken all that it was sent. */
    boolean isWaitedFor() {
        return pending() == 0 && channels.stream().anyMatch(channel -> channel.untaken() == 0);
    }

    private void countDropped(long count) {
        account.dropped += count;
        gap += count;
    }

    /** Returns whether a subscriber whose overflow is {@code disconnect} has fallen too far behind. */
    boolean hasOverflowed() {
        return behind
                && terms.overflow() == Overflow.DISCONNECT
                && !isServedInFull()
                && log.endIndex() - next.index() > 1
                && (queuedBytes() > terms.limit() || pendingBodyBytes() > terms.bodyLimit());
    }

    /** Returns whether an event up to this sequence is pending. */
    boolean isPending(long sequence) {
        return next.hasNext() ? next.sequence() <= sequence : own != null && own.scanned() < sequence;
    }

    // Channels that come and go.

    void attach(OutChannel channel) {
        terms = channel.terms;
        if (terms.atLeastOnce() && unhandledFrom == null) {
            unhandledFrom = next.copy();
        }
        channel.member = channels.size();
        channels.add(channel);
    }

    long resumeAfter() {
        return resumeAfter;
    }

    /** Lets go of a channel. What it had in hand is sent again, or else given up. */
    void detach(OutChannel channel) {
        OutChannel last = channels.remove(channels.size() - 1);
        if (last != channel) {
            last.member = channel.member;
            channels.set(last.member, last);
        }
        channel.detach();
        if (members != null) {
            members.gone(channel);
        }
        if (unhandledFrom == null) {
            account.dropped += channel.inHand();
            resumeAfter = channel.lastSent;
        } else {
            unhandled.handBack(channel.hand);
            again = unhandled.againCount() > 0 ? unhandledFrom.copy() : null;
            resumeAfter = channel.lastHandled;
        }
    }

    /**
     * A channel's subscriber has finished so many more events, of which some were withdrawn before it had them. Returns
     * how many of them it had returned.
     */
    long finished(OutChannel channel, long count, long withdrawn) {
        long returned = 0;
        if (members != null) {
            members.finished(channel, count);
        }
        if (unhandledFrom != null) {
            returned = unhandled.handled(channel.hand, count);
            unhandledFrom.skipTo(unhandled.first(next.index()));
        }
        account.delivered += count - withdrawn - returned;
        account.dropped += withdrawn;
        return returned;
    }

    /** Has the last events that a member was sent, which it has not begun, sent again. */
    void takeBack(OutChannel member, long count) {
        if (count > 0) {
            unhandled.takeBack(member.hand, count);
            again = Objects.requireNonNull(unhandledFrom).copy();
        }
    }

    /** Lets go of the logs. A channel that was cut off may keep this cursor until its subscriber closes. */
    void close() {
        if (own != null) {
            own.close();
        }
        next.leave();
        unhandledFrom = null;
        again = null;
    }

    // What it needs of the logs.

    /** Returns the first index that it needs of its own log. */
    long floor() {
        return unhandledFrom != null ? unhandledFrom.index() : next.index();
    }

    /** Returns the first index that it needs of the stream's log. */
    long streamFloor() {
        LogPosition<LargeEvent> scan = own == null ? null : own.scan();
        return own == null ? floor() : scan == null ? Long.MAX_VALUE : scan.index();
    }

    /** Returns the offset of its own log below which it has room. An empty queue has room for any one event. */
    long roomUntil() {
        if (!isServedInFull()) {
            return Long.MAX_VALUE;
        }
        long limit = Math.max(1, terms.limit());
        long until = (again != null ? again : next).offset() - outstanding() + limit;
        return unhandledFrom == null ? until : Math.min(until, unhandledFrom.offset() + limit + terms.ceiling());
    }

    /** Returns the same for the stream's log. */
    long streamRoomUntil() {
        LogPosition<LargeEvent> scan = own == null ? null : own.scan();
        if (own == null) {
            return roomUntil();
        }
        return scan == null || !terms.isLossless() ? Long.MAX_VALUE : scan.offset() + Math.max(1, terms.limit());
    }

    /** Returns whether it makes submitters wait. */
    boolean isFull() {
        return stream.store == null && (log.endOffset() >= roomUntil() || stream.log.endOffset() >= streamRoomUntil());
    }

    /** Returns why it can send no more, once it has sent all that it can. */
    @Nullable
    TidegateException failure() {
        return own != null && pending() == 0 ? own.failure() : null;
    }

    // The account.

    /** Returns whether nothing is left to send. */
    boolean isDrained() {
        return again == null
                && !next.hasNext()
                && (own == null || (own.isExhausted() && own.waiting() + own.dropped() == 0));
    }

    /** Returns how many events wait to be sent, or sent again. */
    long pending() {
        return log.endIndex() - next.index() + unhandled.againCount() + (own == null ? 0 : own.waiting());
    }

    /** Returns the events that are pending, on their way, or not yet handled. */
    long queued() {
        long count = pending() + (own == null ? 0 : own.unscanned());
        for (OutChannel channel : channels) {
            count += channel.inHand();
        }
        return count;
    }

    /** Returns a sequence before which every event for it has been handled or given up. */
    long firstUnhandled() {
        if (unhandledFrom == null && !channels.isEmpty() && channels.get(0).inHand() > 0) {
            return channels.get(0).lastHandled + 1;
        }
        LogPosition<LargeEvent> first = unhandledFrom != null ? unhandledFrom : next;
        // The end is read first, so that an event that is being appended counts as unhandled.
        long end = Math.min(stream.log.endIndex(), own == null ? Long.MAX_VALUE : own.scanned());
        return first.hasNext() ? first.sequence() : end + 1;
    }

    /** Returns whether closing need wait no longer. What may have to be sent again counts only once it is handled. */
    boolean isSettled() {
        return (terms.atLeastOnce() ? queued() == 0 : isDrained())
                && channels.stream().allMatch(channel -> channel.endReceived);
    }

    boolean isWaitingForWindow() {
        return channels.stream().anyMatch(channel -> channel.large.isWaitingForWindow());
    }

    /** Returns the memory of the blocks that are kept for it. */
    long keptBodyBytes() {
        return unhandledFrom != null ? log.endBodyBytes() - unhandledFrom.bodyBytes() : unpulledBytes();
    }

    SubscriberStatistics statistics(String name) {
        if (behind && terms.drops()) {
            dropExcess(true);
        }
        return account.of(this, name, stream);
    }

    long backlogBytes() {
        return queuedBytes() + unpulledBytes();
    }

    private long pendingBodyBytes() {
        return log.endBodyBytes() - (again != null ? again : next).bodyBytes();
    }

    private long unpulledBytes() {
        return pendingBodyBytes()
                + channels.stream()
                        .mapToLong(channel -> channel.large.offeredBytes())
                        .sum();
    }

    private long queuedBytes() {
        return log.endOffset() - (again != null ? again : next).offset() + outstanding();
    }

    private long outstanding() {
        long bytes = 0;
        for (int i = 0; i < channels.size(); i++) {
            bytes += channels.get(i).outstanding();
        }
        return bytes;
    }
}
