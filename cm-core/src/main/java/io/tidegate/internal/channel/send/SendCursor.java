package io.tidegate.internal.channel.send;

import io.tidegate.SubscriberStatistics;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.log.EventLog;
import io.tidegate.internal.log.LogPosition;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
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

    final @Nullable FilteredLog filter;
    DeliveryTerms terms;

    /** Whether nothing may be sent, because a newcomer has yet to accept what another left. */
    boolean suspended;

    /** Whether it is a group's. */
    private final boolean shared;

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

    private int nextMember;

    /** A new channel's events come after this sequence: the last that was handled or, if none is sent twice, sent. */
    private long resumeAfter;

    private long delivered;
    private long failed;
    private long dropped;

    /** The dropped events that no frame has told of yet. */
    private long gap;

    /** How much of the filter's account its subscribers have been told. */
    private long toldEvaluated;

    private long toldFailed;

    SendCursor(PublishedStream stream, DeliveryTerms terms, @Nullable Filter where, LogPosition<LargeEvent> start) {
        this.stream = stream;
        this.terms = terms;
        shared = terms.isGroup();
        resumeAfter = start.index();
        filter = where == null ? null : new FilteredLog(stream, where, terms.isLossless(), start);
        log = filter == null ? stream.log : filter.log;
        next = filter == null ? start : log.start();
        unhandledFrom = terms.atLeastOnce() ? next.copy() : null;
    }

    // Sending.

    /** Sends what is pending, as far as credit and room allow, and then the stream's end if it has one. */
    void pump() {
        if (filter != null) {
            if (filter.scan != null) {
                filter.roomUntil = roomUntil();
                filter.catchUp();
            }
            if (Long.highestOneBit(filter.failed()) > toldFailed) {
                tellEvaluations(filter); // ever more rarely, as these need no credit
            }
        }
        for (int i = 0; i < channels.size(); i++) {
            channels.get(i).beginSpell();
        }
        long sent = 0;
        for (OutChannel channel = choose(); channel != null && sent < SPELL_BYTES; channel = choose()) {
            if (behind && terms.drops()) {
                behind = false;
                dropExcess(true);
            }
            if (again == null && !next.hasNext()) {
                break;
            }
            sent += again != null ? resend(channel, again) : send(channel);
        }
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

    /** Returns a channel that can take an event. In a group that is the one with the least in hand, equals in turn. */
    private @Nullable OutChannel choose() {
        if (!shared) {
            return channels.isEmpty() || suspended || !channels.get(0).isReady() ? null : channels.get(0);
        }
        OutChannel best = null;
        for (int i = 0; i < channels.size(); i++) {
            OutChannel member = channels.get((nextMember + i) % channels.size());
            if (member.isReady() && (best == null || member.untaken() < best.untaken())) {
                best = member;
            }
        }
        nextMember = best == null || isDrained() ? nextMember : (nextMember + 1) % channels.size();
        return best;
    }

    /**
     * A subscriber that has seen the end does not come back, neither to repeat a lost ACK nor to take what another member
     * has not handled. So the end waits until nothing can have to be sent again.
     */
    private void sendEnd() {
        boolean waits = (terms.isGroup() || (terms.atLeastOnce() && stream.ended)) && queued() > 0;
        if (filter != null && !waits) {
            tellEvaluations(filter);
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
        return stream.lastGaps.restarts() > next.told().restarts() ? FrameType.RESTARTED : 0;
    }

    private long endMissed() {
        return gap + Math.max(0, stream.lastGaps.missed() - next.told().missed());
    }

    private void tellEvaluations(FilteredLog counts) {
        long failures = counts.failed();
        long evaluated = counts.rejected() + log.endIndex();
        if (!channels.isEmpty() && (failures > toldFailed || evaluated > toldEvaluated)) {
            var news = new Messages.Evaluated(evaluated - toldEvaluated, failures - toldFailed, counts.firstFailure());
            channels.forEach(channel -> channel.send(news));
            toldEvaluated = evaluated;
            toldFailed = failures;
        }
    }

    // Overflow.

    /** Jumps over what a lossy subscriber may not keep. While it is stalled, whole segments are enough to free the log. */
    private void dropExcess(boolean exactly) {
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

    /** Drops the pending events up to a sequence. */
    void dropThrough(long sequence) {
        long before = next.index();
        if (filter == null) {
            next.skipTo(Math.min(sequence, log.endIndex()));
        }
        while (next.hasNext() && next.sequence() <= sequence) {
            next.skipTo(next.index() + 1);
        }
        countDropped(next.index() - before);
    }

    private void countDropped(long count) {
        dropped += count;
        gap += count;
    }

    /** Returns whether a subscriber whose overflow is {@code disconnect} has fallen too far behind. */
    boolean hasOverflowed() {
        return behind
                && terms.overflow() == Overflow.DISCONNECT
                && log.endIndex() - next.index() > 1
                && (queuedBytes() > terms.limit() || pendingBodyBytes() > terms.bodyLimit());
    }

    /** Returns whether an event up to this sequence is pending. */
    boolean isPending(long sequence) {
        return next.hasNext() && next.sequence() <= sequence;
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
        if (unhandledFrom == null) {
            dropped += channel.inHand();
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
        if (unhandledFrom != null) {
            returned = unhandled.handled(channel.hand, count);
            unhandledFrom.skipTo(unhandled.first(next.index()));
        }
        delivered += count - withdrawn - returned;
        dropped += withdrawn;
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
        next.leave();
        unhandledFrom = null;
        again = null;
        if (filter != null) {
            filter.roomUntil = Long.MAX_VALUE;
            filter.close();
        }
    }

    void countFailure() {
        failed++;
    }

    // What it needs of the logs.

    /** Returns the first index that it needs of its own log. */
    long floor() {
        return unhandledFrom != null ? unhandledFrom.index() : next.index();
    }

    /** Returns the first index that it needs of the stream's log. */
    long streamFloor() {
        LogPosition<LargeEvent> scan = filter == null ? null : filter.scan;
        return filter == null ? floor() : scan == null ? Long.MAX_VALUE : scan.index();
    }

    /** Returns the offset of its own log below which it has room. An empty queue has room for any one event. */
    long roomUntil() {
        if (!terms.isLossless()) {
            return Long.MAX_VALUE;
        }
        long limit = Math.max(1, terms.limit());
        long until = (again != null ? again : next).offset() - outstanding() + limit;
        return unhandledFrom == null ? until : Math.min(until, unhandledFrom.offset() + limit + terms.ceiling());
    }

    /** Returns the same for the stream's log. */
    long streamRoomUntil() {
        LogPosition<LargeEvent> scan = filter == null ? null : filter.scan;
        if (filter == null) {
            return roomUntil();
        }
        return scan == null || !terms.isLossless() ? Long.MAX_VALUE : scan.offset() + Math.max(1, terms.limit());
    }

    boolean isFull() {
        return log.endOffset() >= roomUntil() || stream.log.endOffset() >= streamRoomUntil();
    }

    // The account.

    /** Returns whether nothing is left to send. */
    boolean isDrained() {
        return again == null && !next.hasNext() && (filter == null || filter.unscanned() == 0);
    }

    /** Returns how many events wait to be sent, or sent again. */
    long pending() {
        return log.endIndex() - next.index() + unhandled.againCount();
    }

    /** Returns the events that are pending, on their way, or not yet handled. */
    long queued() {
        long count = pending() + (filter == null ? 0 : filter.unscanned());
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
        long end = Math.min(stream.log.endIndex(), filter == null ? Long.MAX_VALUE : streamFloor());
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
        long queued = queued();
        long rejected = filter == null ? 0 : filter.rejected();
        long unevaluated = filter == null ? 0 : filter.failed();
        boolean holdsMemory = terms.isLossless() && keptBodyBytes() > 0 && stream.memory.isAwaited();
        return new Figures.SubscriberRow(
                name,
                delivered + rejected + unevaluated + dropped + queued,
                delivered,
                Math.min(failed, delivered),
                rejected,
                unevaluated,
                dropped,
                queued,
                queuedBytes() + unpulledBytes(),
                terms.limit(),
                DeliveryTerms.word(terms.overflow()),
                terms.atLeastOnce() ? "at-least-once" : "at-most-once",
                channels.isEmpty(),
                (isFull() && !stream.isFinished()) || holdsMemory,
                isWaitingForWindow());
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
