package io.tidegate.internal.publish;

import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A publication's feeds, and the rules by which subscribers join them, leave them and are waited for. The
 * publication's lock guards it, and all but {@link #disconnect} and the plain readers run in the loop.
 */
final class Roster {
    /** With no subscriber there is no link to ask. */
    private static final int NO_LINK_LIMIT = 64 * 1024;

    final List<Invitation> invitations = new ArrayList<>();
    Feed[] feeds = new Feed[0];

    /** The largest event that every subscriber takes inline. */
    int inlineLimit = NO_LINK_LIMIT;

    /** A feed into whose link events can be encoded straight, whenever the others need no sending. */
    @Nullable
    Feed lead;

    Feed[] others = new Feed[0];

    /** Why the last subscriber that could not take this stream refused it, until a caller is told. */
    @Nullable
    TidegateException refusal;

    /** Why a lossless subscriber that this publication dialled is gone for good. */
    @Nullable
    TidegateException broken;

    private final Outflow outflow;

    /** How a channel came to its end. */
    private enum Parting {
        LEFT,
        REFUSED,
        LOST
    }

    Roster(Outflow outflow) {
        this.outflow = outflow;
    }

    /** Opens a channel for a request. Throws {@link FormatException} if the request does not fit this publication. */
    OutChannel join(Session session, int channelId, long request, Wishes wishes, @Nullable Invitation invitation) {
        SubscriberFilter filter = wishes.where().isEmpty() ? null : compile(wishes.where());
        Terms terms = Terms.agree(wishes, outflow.settings);
        if (invitation == null) {
            loseFormerChannels(wishes, session);
        }
        Feed known = find(terms, invitation);
        Feed feed = known != null ? known : new Feed(outflow, terms, outflow.retained.before(outflow.sequence));
        if (feed.absence != null) {
            feed.absence.cancel();
            feed.absence = null;
        }
        var channel = new OutChannel(channelId, session, feed, request, terms, invitation);
        feed.attach(channel, terms, filter);
        if (invitation != null) {
            feed.invitations.add(invitation);
        }
        if (known == null) {
            feeds = Arrays.copyOf(feeds, feeds.length + 1);
            feeds[feeds.length - 1] = feed;
            outflow.retained.replay(feed, wishes.where());
        }
        feed.pump();
        review();
        return channel;
    }

    /** A request did not fit, and so got no channel. */
    void refused(Session session, String reason, @Nullable Invitation invitation) {
        refusal = new FormatException("cannot serve stream " + outflow.stream + " to " + session.who() + ": " + reason);
        outflow.failures.log(refusal);
        if (invitation != null) {
            invitation.channelGone(refusal);
        }
    }

    void accepted(OutChannel channel) {
        channel.accepted = true;
        channel.feed.everAccepted = true;
        channel.feed.vacancy = null;
        review();
        tell(Notice.Kind.SUBSCRIBER_JOINED, channel, channel.who() + " joined stream " + outflow.stream);
        if (channel.invitation != null) {
            channel.invitation.accepted(channel.session);
        }
        channel.feed.pump();
    }

    /** The subscriber has closed the channel: in good order, or with a reason for refusing it. */
    void closed(OutChannel channel, Messages.Close close) {
        if (close.reason().isEmpty()) {
            String message = channel.who() + " left stream " + outflow.stream + leftOver(channel.feed);
            part(channel, Parting.LEFT, new PeerLostException(message));
        } else {
            refusal = close.cause()
                    .exception(channel.who() + " refused stream " + outflow.stream + ": " + close.reason());
            part(channel, Parting.REFUSED, refusal);
        }
    }

    void lost(OutChannel channel, String reason) {
        String message =
                "lost " + channel.who() + " of stream " + outflow.stream + leftOver(channel.feed) + ": " + reason;
        part(channel, Parting.LOST, new PeerLostException(message));
    }

    /** Cuts off a subscriber whose overflow is {@code disconnect}. On any thread. */
    void disconnect(Feed feed) {
        var why = new TidegateException(feed.who() + " was disconnected from stream " + outflow.stream + ", as it fell "
                + feed.queued() + " events behind (overflow=disconnect)");
        outflow.failures.log(why);
        for (OutChannel channel : feed.channels) {
            channel.sendEnd(FrameType.LEFT | FrameType.OVERFLOWED);
            feed.detach(channel);
            if (channel.invitation != null) {
                channel.invitation.channelGone(null);
            }
            tell(Notice.Kind.SUBSCRIBER_LOST, channel, String.valueOf(why.getMessage()));
        }
        remove(feed);
    }

    /** Gives up on a feed, when closing has waited long enough. */
    void abort(Feed feed, String when) {
        if (feed.queued() > 0 && feed.terms.isLossless()) {
            String message = feed.queued() + (feed.queued() == 1 ? " event" : " events") + " of stream "
                    + outflow.stream + " could not be delivered to " + feed.who() + " " + when;
            outflow.failures.add(feed.firstUnhandled(), new DeadlineException(message), true);
        }
        for (OutChannel channel : feed.channels) {
            channel.cancelOffers();
            channel.sendEnd(feed.isOwedOnlyTheEnd() ? 0 : FrameType.LEFT);
            feed.detach(channel);
        }
        remove(feed);
    }

    /** Returns whether an invitation's subscriber is wanted back. */
    boolean awaits(Invitation invitation) {
        return Stream.of(feeds).anyMatch(feed -> feed.invitations.contains(invitation));
    }

    boolean hasChannel(Invitation invitation) {
        return channels().anyMatch(channel -> channel.invitation == invitation);
    }

    int subscribers() {
        return (int) channels().filter(channel -> channel.accepted).count();
    }

    /** Returns the feeds for which a condition does not hold yet. */
    List<Feed> lacking(Predicate<Feed> condition) {
        return Stream.of(feeds).filter(condition.negate()).toList();
    }

    /** Works out again what is derived from the feeds and the invitations. */
    void review() {
        inlineLimit = channels()
                .mapToInt(channel -> channel.session.piggybackLimit())
                .min()
                .orElse(NO_LINK_LIMIT);
        broken = invitations.stream()
                .map(invitation -> invitation.absence)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
        Feed first = Stream.of(feeds)
                .filter(Feed::isSimple)
                .min(Comparator.comparing(feed -> feed.terms.drops()))
                .orElse(null);
        others = Stream.of(feeds).filter(feed -> feed != first).toArray(Feed[]::new);
        boolean direct = Stream.of(others).allMatch(Feed::mayNeedNoSending) && !outflow.retained.isWanted();
        lead = direct && !outflow.isFinished() && broken == null ? first : null;
    }

    private Stream<OutChannel> channels() {
        return Stream.of(feeds).flatMap(feed -> Stream.of(feed.channels));
    }

    private SubscriberFilter compile(String where) {
        try {
            return new SubscriberFilter(where, outflow.type);
        } catch (IllegalArgumentException e) {
            throw new FormatException(String.valueOf(e.getMessage()), e);
        }
    }

    /** A subscriber may notice a broken connection, and be back, before this end has noticed. */
    private void loseFormerChannels(Wishes wishes, Session session) {
        String reason = "it came back on a new connection";
        channels()
                .filter(old -> old.terms.wishes().subscriber() == wishes.subscriber() && wishes.subscriber() != 0)
                .filter(old -> old.session != session && old.invitation == null)
                .toList()
                .forEach(old -> {
                    lost(old, reason);
                    old.session.lose(reason);
                });
    }

    /** Finds a subscriber's group; or its own feed, if that is waiting for it; or else one whose place it can take. */
    private @Nullable Feed find(Terms terms, @Nullable Invitation invitation) {
        Wishes wishes = terms.wishes();
        Feed vacant = null;
        for (Feed feed : feeds) {
            Wishes former = feed.terms.wishes();
            if (!former.group().equals(wishes.group())) {
                continue;
            }
            boolean sameFilter = former.where().equals(wishes.where());
            if (feed.terms.isGroup() && !sameFilter) {
                throw new FormatException("the members of " + feed.who() + " must have one where expression, and the"
                        + " others have '" + Text.printable(former.where()) + "'");
            }
            if (feed.terms.isGroup() || (feed.channels.length == 0 && former.subscriber() == wishes.subscriber())) {
                return feed;
            }
            boolean replaces = sameFilter
                    && feed.terms.isLossless() == terms.isLossless()
                    && (invitation != null
                            ? feed.invitations.contains(invitation)
                            : feed.invitations.isEmpty() && wishes.atLeastOnce());
            vacant = vacant == null && feed.channels.length == 0 && replaces ? feed : vacant;
        }
        return vacant;
    }

    private void part(OutChannel channel, Parting how, TidegateException why) {
        Feed feed = channel.feed;
        Terms terms = channel.terms;
        boolean dialled = channel.invitation != null;
        boolean matters = terms.isLossless() && (dialled || how != Parting.LEFT);
        boolean undelivered = !channel.received && (dialled || how == Parting.LOST);
        boolean redials = dialled && !Keys.redialTimeout(outflow.settings).isZero();
        boolean awaited = terms.isGroup()
                || feed.vacancy != null
                || (how == Parting.LOST && (redials || terms.atLeastOnce()))
                || (dialled && terms.atLeastOnce());
        long first = channel.handled + 1;
        long givenUp = awaited ? (terms.atLeastOnce() ? 0 : channel.inHand()) : feed.queued();
        feed.detach(channel);
        if (matters
                && givenUp > 0
                && channel.received
                && outflow.shared.connections().isClosing()) {
            // Closing promised delivery and kept its word. Only a wait for the handlers would find anything amiss.
            outflow.failures.keep(first, why, false);
        } else if (matters && givenUp > 0) {
            outflow.failures.add(first, why, undelivered);
        } else if (matters && how == Parting.LOST && !awaited && !outflow.isFinished()) {
            outflow.failures.add(outflow.sequence + 1, why, false); // it will miss whatever comes next
        } else if (how == Parting.REFUSED || (how == Parting.LOST && !channel.received)) {
            outflow.failures.log(why);
        }
        if (channel.accepted || how == Parting.REFUSED) {
            Notice.Kind kind = how == Parting.LEFT ? Notice.Kind.SUBSCRIBER_LEFT : Notice.Kind.SUBSCRIBER_LOST;
            tell(kind, channel, String.valueOf(why.getMessage()));
        }
        // The stream's end may have been lost with the connection, though every event was handled.
        boolean owesEnd = how == Parting.LOST && outflow.ended && !channel.received;
        boolean owesNothing = feed.queued() == 0 && ((outflow.isFinished() && !owesEnd) || !feed.everAccepted);
        if (feed.channels.length > 0) {
            feed.pump();
        } else if (awaited && !owesNothing) {
            awaitReturn(feed, why);
        } else {
            giveUp(feed, why);
        }
        if (channel.invitation != null) {
            channel.invitation.channelGone(how == Parting.REFUSED ? why : null);
        }
        review();
    }

    private void awaitReturn(Feed feed, TidegateException latest) {
        Duration patience = Keys.redialTimeout(outflow.settings);
        Feed.Vacancy vacancy = feed.vacancy != null ? feed.vacancy : new Feed.Vacancy(latest, Deadline.after(patience));
        feed.vacancy = vacancy;
        TidegateException why = vacancy.why();
        Runnable expire = () -> {
            String after = patience.isZero()
                    ? ""
                    : "; nobody took its place within " + Units.formatDuration(patience) + " (redial-timeout)";
            long count = feed.queued();
            String lost = count == 0
                    ? ""
                    : ", and " + count + " queued " + (count == 1 ? "event is" : "events are") + " lost";
            var failure = new PeerLostException(why.getMessage() + after + lost);
            if (count > 0 && feed.terms.isLossless()) {
                outflow.failures.add(feed.terms.isGroup() ? 1 : feed.firstUnhandled(), failure, true);
            } else if (feed.terms.isLossless() && feed.invitations.isEmpty()) {
                outflow.failures.add(outflow.sequence + 1, failure, false);
            }
            giveUp(feed, failure);
        };
        if (patience.isZero()) {
            expire.run();
        } else {
            feed.absence = outflow.shared
                    .loop()
                    .timer(() -> outflow.change(() -> {
                        if (List.of(feeds).contains(feed)) {
                            expire.run();
                        }
                    }));
            feed.absence.set(vacancy.deadline().remaining());
        }
    }

    private void giveUp(Feed feed, TidegateException why) {
        remove(feed);
        for (Invitation invitation : feed.invitations) {
            if (feed.terms.isLossless() && feed.everAccepted && !awaits(invitation)) {
                invitation.absence = why;
            }
        }
        review();
    }

    private void remove(Feed feed) {
        feed.clear();
        feeds = Stream.of(feeds).filter(other -> other != feed).toArray(Feed[]::new);
        review();
    }

    private void tell(Notice.Kind kind, OutChannel channel, String text) {
        outflow.shared.notices().tell(kind, channel.session.peer(), outflow.stream, text);
    }

    private static String leftOver(Feed feed) {
        long count = feed.queued();
        return count == 0 ? "" : ", with " + count + (count == 1 ? " event" : " events") + " not known to be handled";
    }
}
