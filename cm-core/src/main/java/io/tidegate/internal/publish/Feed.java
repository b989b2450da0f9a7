package io.tidegate.internal.publish;

import io.tidegate.SubscriberStatistics;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.settings.Overflow;
import io.tidegate.internal.statistics.Figures;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a publication owes one subscriber or one group: the events that could not be sent yet, and the account of all
 * that it was offered. It has one channel, or one for each member, or none while it waits for a subscriber to come
 * back. The publication's lock guards it.
 */
final class Feed {
    /** How much a feed sends before it lets others have the link, and the loop. */
    private static final int SPELL_BYTES = 128 * 1024;

    private static final OutChannel[] NONE = {};

    /** The invitations through which its subscribers came, if the publication dialled them. */
    final Set<Invitation> invitations = new HashSet<>();

    Terms terms;
    OutChannel[] channels = NONE;

    /** Set while it has no channel: the end of the wait for one. */
    @Nullable
    Timer absence;

    /** How it lost its last subscriber, and when the wait ends; until another has accepted a channel. */
    @Nullable
    Vacancy vacancy;

    record Vacancy(TidegateException why, Deadline deadline) {}

    /** Whether the event being submitted has passed the filter. */
    boolean wanted;

    /** Whether any subscriber has ever accepted a channel of it. */
    boolean everAccepted;

    final Outflow outflow;
    private final EventQueue pending;

    /** Events that a lost subscriber had not handled. They go before the pending ones. */
    private EventQueue again;

    private @Nullable SubscriberFilter filter;
    private String name = "";
    private String who = "";
    private boolean full;
    private boolean cleared;
    private int nextMember;
    private long lastTaken;

    /** A new channel's events come after this one: the last that was handled or, if none is sent twice, sent. */
    private long resumeAfter;

    private long submitted;
    private long delivered;
    private long filtered;
    private long dropped;
    private long gap;

    /** The events on which the filter failed, and why it did on the first. */
    private long unevaluated;

    private String whyUnevaluated = "";

    /** How much of the account its subscribers have been told. */
    private long toldSubmitted;

    private long toldUnevaluated;
    private final Job telling;

    Feed(Outflow outflow, Terms terms, long after) {
        this.outflow = outflow;
        this.terms = terms;
        this.pending = new EventQueue(outflow.shared.pages());
        this.again = new EventQueue(outflow.shared.pages());
        this.lastTaken = after;
        this.resumeAfter = after;
        this.telling = new Job(() -> outflow.change(this::tellEvaluations));
    }

    /** Names the subscriber or the group, for messages. */
    String who() {
        return who;
    }

    // Events in.

    boolean wants(Object event, AttrList attributes) {
        return filter == null || filter.accepts(event, attributes);
    }

    /** Returns whether events can skip the filter and the queues. */
    boolean isSimple() {
        return channels.length == 1 && vacancy == null && filter == null && !terms.atLeastOnce();
    }

    /**
     * An empty queue admits any one event. One that filled because its link did is let run empty first, as otherwise
     * a fast publisher would never get back to the direct path.
     */
    boolean hasRoom() {
        full = isFull();
        return !full;
    }

    private boolean isFull() {
        long queued = queuedBytes();
        return terms.isLossless()
                && ((queued >= terms.limit() && queued > 0)
                        || (full && !pending.isEmpty() && channels.length == 1 && channels[0].isInLine()));
    }

    boolean mayNeedNoSending() {
        return filter != null || terms.drops();
    }

    /** Returns whether an event is rejected, or would only join the queue of a lossy subscriber that is behind. */
    boolean needsNoSending(Object event) {
        wanted = wants(event, AttrList.empty());
        return !wanted || (terms.drops() && !pending.isEmpty());
    }

    /** Takes an event that {@link #needsNoSending}, from a frame whose header is not in place yet. */
    void takeUnsent(long header, ByteBuffer frame, int at, long sequence) {
        if (wanted) {
            taken(sequence);
            if (terms.overflow() == Overflow.LATEST) {
                dropOldest(); // first, so that the new event takes the same cache lines
            }
            try {
                pending.add(header, frame, at);
            } catch (OutOfMemoryError noPage) {
                // This subscriber allows gaps, and the one that is being sent the event must not have one.
                while (!pending.isEmpty()) {
                    dropOldest();
                }
                dropped++;
                gap++;
            }
            trim();
        } else {
            pass();
        }
    }

    void take(ByteBuffer frame, int at, long sequence) {
        taken(sequence);
        if (!isDrained() || !send(null, frame, at, 0)) {
            pending.add(frame, at);
            trim();
        }
    }

    void take(Parcel parcel) {
        taken(parcel.sequence());
        if (!cleared && (!isDrained() || !send(parcel, pending.buffer(), 0, 0))) {
            pending.add(parcel);
            trim();
        }
    }

    /** Counts an event that the filter did not accept. */
    void pass() {
        pass(Objects.requireNonNull(filter));
    }

    /** As {@link #pass()}, where another copy of the filter was asked. */
    void pass(SubscriberFilter asked) {
        submitted++;
        if (!asked.hasFailed()) {
            filtered++;
            return;
        }
        if (++unevaluated == 1) {
            whyUnevaluated = asked.firstFailure();
        }
        // Ever more rarely, as these need no credit; and by the loop, as the caller may have a claim on the link.
        if (Long.bitCount(unevaluated) == 1) {
            outflow.shared.loop().schedule(telling);
        }
    }

    private void tellEvaluations() {
        if (filter == null || submitted == toldSubmitted || channels.length == 0) {
            return;
        }
        long failed = unevaluated - toldUnevaluated;
        var news = new Messages.Evaluated(submitted - toldSubmitted - failed, failed, whyUnevaluated);
        for (OutChannel channel : channels) {
            if (!channel.endSent) {
                channel.outlet.send(channel.id, news);
            }
        }
        toldSubmitted = submitted;
        toldUnevaluated = unevaluated;
    }

    // Events out.

    /** Sends what is waiting, as far as credit and room allow, and then the stream's end if it has one. */
    void pump() {
        for (OutChannel channel : channels) {
            channel.begin();
        }
        long before = pending.bytes() + again.bytes();
        long sent = 0;
        boolean flowing = true;
        while (flowing && !isDrained() && sent < SPELL_BYTES) {
            EventQueue queue = again.isEmpty() ? pending : again;
            flowing = send(queue.peek(), queue.buffer(), queue.position(), queue == again ? EventFrame.REDELIVERED : 0);
            if (flowing) {
                queue.remove();
                sent = before - pending.bytes() - again.bytes();
            }
        }
        // A subscriber that has seen the end does not come back, neither to repeat a lost ACK nor to take what another
        // member has not handled. So the end waits until nothing can have to be sent again.
        boolean endWaits = terms.isGroup() || (terms.atLeastOnce() && outflow.ended);
        boolean over = outflow.isFinished() && (endWaits ? queued() == 0 : isDrained());
        if (over) {
            tellEvaluations();
        }
        for (OutChannel channel : channels) {
            if (!channel.isStarved() || sent > 0) {
                channel.yieldLink(!isDrained() && (flowing || channel.isStarved()));
            }
            if (over) {
                channel.sendLastGap(gap);
                gap = 0;
                channel.sendEnd(outflow.ended ? 0 : FrameType.LEFT);
            } else if (isOwedOnlyTheEnd()) {
                channel.askAboutLast();
            }
        }
    }

    /** Sends a parcel, or else the frame, on the channel that should have it. */
    private boolean send(@Nullable Parcel parcel, ByteBuffer frame, int at, int flags) {
        for (OutChannel channel = choose();
                channel != null;
                channel = terms.isGroup() && channel.isStarved() ? choose() : null) {
            if (gap > 0 && channel.sendGap(gap)) {
                gap = 0;
            }
            if (parcel != null ? channel.send(parcel, flags) : channel.send(frame, at, flags)) {
                return true;
            }
        }
        return false;
    }

    /** In a group, the member with the least in hand, and among equals each in turn. */
    private @Nullable OutChannel choose() {
        if (!terms.isGroup()) {
            return channels.length == 0 || vacancy != null ? null : channels[0];
        }
        OutChannel best = null;
        nextMember = nextMember + 1 < channels.length ? nextMember + 1 : 0;
        for (int i = 0; i < channels.length; i++) {
            OutChannel member = channels[(nextMember + i) % channels.length];
            if (member.hasRoomAsMember() && (best == null || member.inHand() < best.inHand())) {
                best = member;
            }
        }
        return best;
    }

    private void trim() {
        if (terms.overflow() == Overflow.DISCONNECT) {
            if (pending.count() > 1 && (queuedBytes() > terms.limit() || pending.bodyBytes() > terms.bodyLimit())) {
                outflow.roster.disconnect(this);
            }
        } else if (!terms.isLossless()) {
            while (terms.overflows(pending)) {
                dropOldest();
            }
        }
    }

    private void dropOldest() {
        pending.remove();
        dropped++;
        gap++;
    }

    // Channels that come and go.

    /** Takes on a channel, and the terms and filter of its subscriber. */
    void attach(OutChannel channel, Terms agreed, @Nullable SubscriberFilter wantedEvents) {
        terms = agreed;
        filter = wantedEvents;
        name = terms.isGroup()
                ? "group " + terms.wishes().group()
                : channel.session.peer().name();
        who = terms.isGroup() ? name : "subscriber " + channel.session.who();
        channels = Arrays.copyOf(channels, channels.length + 1);
        channels[channels.length - 1] = channel;
        channel.open(resumeAfter);
    }

    /** Lets go of a channel. What it had in hand is sent again, or else given up. */
    void detach(OutChannel channel) {
        channels = Stream.of(channels).filter(other -> other != channel).toArray(OutChannel[]::new);
        EventQueue unhandled = channel.detach();
        if (unhandled == null) {
            dropped += channel.inHand();
            gap += channel.gapAfterLast;
            resumeAfter = channel.lastSent;
        } else {
            again.moveTo(unhandled);
            again = unhandled;
            resumeAfter = channel.handled;
        }
    }

    void delivered(long count) {
        delivered += count;
    }

    /** Gives up whatever is still here. */
    void clear() {
        cleared = true;
        dropped += pending.count() + again.count();
        pending.clear();
        again.clear();
    }

    // The account.

    /** Returns the events that are here, on their way, or not yet handled. */
    long queued() {
        long count = pending.count() + again.count();
        for (OutChannel channel : channels) {
            count += channel.inHand();
        }
        return count;
    }

    /** Returns the sequence of the first event that may not have been handled. */
    long firstUnhandled() {
        return Stream.of(channels).mapToLong(channel -> channel.handled).min().orElse(resumeAfter) + 1;
    }

    boolean hasHandled(long sequence) {
        return !terms.isLossless()
                || (again.isEmpty()
                        && !pending.holdsUpTo(sequence)
                        && Stream.of(channels).allMatch(channel -> channel.hasHandled(sequence)));
    }

    /** Returns whether closing need wait no longer. What may have to be sent again counts only once it is handled. */
    boolean isSettled() {
        return (terms.atLeastOnce() ? queued() == 0 : isDrained())
                && Stream.of(channels).allMatch(channel -> channel.received);
    }

    /** Returns whether its one subscriber has been sent every event of a stream that has ended. */
    boolean isOwedOnlyTheEnd() {
        return outflow.ended && isDrained() && !terms.isGroup();
    }

    long lastTaken() {
        return lastTaken;
    }

    boolean isWaitingForWindow() {
        return Stream.of(channels).anyMatch(OutChannel::isWaitingForWindow);
    }

    List<Session> sessions() {
        return Stream.of(channels).map(channel -> channel.session).toList();
    }

    SubscriberStatistics statistics() {
        long unpulled = pending.bodyBytes()
                + again.bodyBytes()
                + Stream.of(channels).mapToLong(OutChannel::offeredBytes).sum();
        boolean holdsMemory =
                terms.isLossless() && unpulled > 0 && outflow.shared.memory().isAwaited();
        return new Figures.SubscriberRow(
                name,
                submitted,
                delivered,
                filtered,
                unevaluated,
                dropped,
                queued(),
                queuedBytes() + unpulled,
                terms.limit(),
                terms.overflow().name().toLowerCase(Locale.ROOT).replace('_', '-'),
                terms.atLeastOnce() ? "at-least-once" : "at-most-once",
                channels.length == 0,
                (isFull() && !outflow.isFinished()) || holdsMemory,
                isWaitingForWindow());
    }

    boolean isDrained() {
        return pending.isEmpty() && again.isEmpty();
    }

    private long queuedBytes() {
        long bytes = pending.bytes() + again.bytes();
        for (OutChannel channel : channels) {
            bytes += channel.outstanding();
        }
        return bytes;
    }

    void taken(long sequence) {
        lastTaken = sequence;
        submitted++;
    }
}
