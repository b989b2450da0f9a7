package io.tidegate.internal.channel.send;

import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rules by which a publication's subscribers leave their places, are waited for, and are given up. The cursor lock guards it. All but {@link #cutOff} and {@link #breakOff} runs in the loop. */
final class Departures {
    private final PublishedStream stream;
    private final Places places;
    private final PlaceIndex index;

    /** The last giving up on a subscriber that dialled in, until another joins. */
    @Nullable
    String gaveUp;

    /** How a channel came to its end. */
    private enum Parting {
        /** Its subscriber closed, and may be started again. */
        CLOSED,
        /** Its subscriber wants no more. */
        UNSUBSCRIBED,
        REFUSED,
        LOST
    }

    Departures(PublishedStream stream, Places places, PlaceIndex index) {
        this.stream = stream;
        this.places = places;
        this.index = index;
    }

    /** The subscriber has closed the channel: in good order, or with a reason for refusing it. */
    void closed(OutChannel channel, Messages.Close close) {
        if (close.reason().isEmpty()) {
            String message = channel.who() + " left stream " + stream.name + leftOver(channel.place);
            boolean keeps = close.keeps() || channel.request.kept;
            part(channel, keeps ? Parting.CLOSED : Parting.UNSUBSCRIBED, new PeerLostException(message));
        } else {
            places.refusal =
                    close.cause().exception(channel.who() + " refused stream " + stream.name + ": " + close.reason());
            part(channel, Parting.REFUSED, places.refusal);
        }
    }

    void lost(OutChannel channel, String reason) {
        String left = channel.place.cursor.channels.size() > 1
                ? ", whose group takes over its " + events(channel.inHand())
                : leftOver(channel.place);
        String message = "lost " + channel.who() + " of stream " + stream.name + left + ": " + reason;
        part(channel, Parting.LOST, new PeerLostException(message));
    }

    /** Cuts off a subscriber whose overflow is {@code disconnect}. On any thread. */
    void cutOff(Place place) {
        var why = new TidegateException(place.who + " was disconnected from stream " + stream.name + ", as it fell "
                + place.cursor.queued() + " events behind (overflow=disconnect)");
        stream.failures.log(why);
        index.rememberLoss(place, place.cursor.queued(), stream.log.endIndex());
        for (OutChannel channel : List.copyOf(place.cursor.channels)) {
            channel.sendEnd(FrameType.LEFT | FrameType.OVERFLOWED, 0);
            detach(channel, null);
            places.tell(Notice.Kind.SUBSCRIBER_LOST, channel.peer.peer(), String.valueOf(why.getMessage()));
        }
        places.remove(place);
    }

    /** Cuts off the subscribers of a place whose events cannot be read from the log. On any thread. */
    void breakOff(Place place, TidegateException why) {
        stream.failures.add(place.cursor.firstUnhandled(), why, false);
        for (OutChannel channel : List.copyOf(place.cursor.channels)) {
            channel.send(new Messages.Broken(String.valueOf(why.getMessage())));
            channel.sendEnd(FrameType.LEFT | FrameType.DISMISSED, 0);
            detach(channel, null);
            places.tell(Notice.Kind.SUBSCRIBER_LOST, channel.peer.peer(), String.valueOf(why.getMessage()));
        }
        places.remove(place);
    }

    /** Lets go of whoever subscribed at a contact, on purpose. What a member had in hand goes to the others. */
    void dismiss(DialledSubscriber dialled) {
        for (Place place : List.copyOf(dialled.places)) {
            place.dialled.remove(dialled);
            for (OutChannel channel : List.copyOf(place.cursor.channels)) {
                if (channel.request.dialled == dialled) {
                    channel.large.withdrawOffers();
                    channel.sendEnd(FrameType.LEFT | FrameType.DISMISSED, 0);
                    detach(channel, null);
                    String text = channel.who() + " was disconnected from stream " + stream.name;
                    places.tell(Notice.Kind.SUBSCRIBER_LEFT, channel.peer.peer(), text);
                }
            }
            Place.Vacancy claim = place.claim;
            if (!place.cursor.channels.isEmpty()) {
                places.pump(place);
            } else if (place.dialled.isEmpty() || claim == null) {
                places.remove(place);
            } else {
                await(place, claim);
            }
        }
        dialled.places.clear();
    }

    /** A redial has failed. A group that has other members goes on without this one, which must still be said. */
    void notComingBack(DialledSubscriber dialled, Peer peer, String why) {
        if (!dialled.places.isEmpty() && dialled.places.stream().allMatch(place -> place.vacancy == null)) {
            var failure = new PeerLostException(why);
            dialled.places.forEach(place -> place.dialled.remove(dialled));
            dialled.places.clear();
            dialled.givenUp(failure, false);
            stream.failures.log(failure);
            places.tell(Notice.Kind.GAVE_UP, peer, why);
        }
    }

    /** Gives up on a place, when closing has waited long enough. */
    void abort(Place place, String when) {
        SendCursor cursor = place.cursor;
        long count = cursor.queued();
        if (count > 0 && place.isLossless()) {
            String message = events(count) + " of stream " + stream.name + " could not be delivered to " + place.who
                    + " " + when
                    + (place.vacancy == null ? "" : ": " + place.vacancy.why().getMessage());
            if (place.isResumable()) {
                stream.failures.keep(cursor.firstUnhandled(), new DeadlineException(message), false);
            } else {
                stream.failures.add(cursor.firstUnhandled(), new DeadlineException(message), true);
            }
        } else if (cursor.terms.drops()) {
            cursor.dropThrough(Long.MAX_VALUE);
        }
        // What is withdrawn from one that pulls on demand is still owed to it, if it is at-least-once.
        boolean owed = cursor.terms.isGroup()
                || (cursor.terms.atLeastOnce() && cursor.terms.options().onDemand());
        boolean whole = stream.ended && cursor.isDrained() && (!owed || count == 0);
        for (OutChannel channel : List.copyOf(cursor.channels)) {
            channel.large.withdrawOffers();
            cursor.sendEnd(channel, whole ? 0 : FrameType.LEFT);
            detach(channel, null);
        }
        places.remove(place);
    }

    void await(Place place, Place.Vacancy vacancy) {
        place.vacancy = vacancy;
        place.cursor.suspended = true;
        index.vacate(place, vacancy);
        place.expiry.set(vacancy.deadline().remaining());
        expireIfDue(place);
    }

    /** Gives up a vacant place whose time has run out. A redial that is under way ends first, as it knows the cause. */
    void expireIfDue(Place place) {
        Place.Vacancy vacancy = place.vacancy;
        if (place.index < 0
                || vacancy == null
                || !place.cursor.channels.isEmpty()
                || !hasPassed(vacancy)
                || place.dialled.stream().anyMatch(DialledSubscriber::isRedialling)) {
            return;
        }
        long count = place.cursor.queued();
        var message = new StringBuilder(vacancy.why().getMessage());
        if (!place.cursor.terms.hold().isZero()) {
            message.append("; nobody took its place within " + vacancy.deadline() + " (redial-timeout)");
        }
        message.append(
                count == 0
                        ? ""
                        : ", and " + count + " queued " + (count == 1 ? "event is" : "events are")
                                + (stream.store == null ? " lost" : " left in the log"));
        place.dialled.stream()
                .flatMap(dialled -> dialled.lastFailure().stream())
                .findFirst()
                .ifPresent(cause -> message.append(": ").append(cause));
        var failure = new PeerLostException(message.toString());
        boolean harmless = count == 0 && place.dialled.isEmpty() && (vacancy.closed() || stream.isFinished());
        if (count > 0 && place.isLossless()) {
            stream.failures.add(place.cursor.firstUnhandled(), failure, !place.isResumable());
        } else if (!harmless && place.dialled.isEmpty()) {
            stream.failures.add(stream.log.endIndex() + 1, failure, false);
        } else {
            stream.failures.log(failure);
        }
        index.rememberLoss(place, count, stream.log.endIndex());
        String before = gaveUp;
        giveUp(place, failure, vacancy.peer());
        gaveUp = harmless ? before : gaveUp;
    }

    @SuppressWarnings("ReferenceEquality") // one departure is told from another
    private void part(OutChannel channel, Parting how, TidegateException why) {
        Place place = channel.place;
        SendCursor cursor = place.cursor;
        Peer peer = channel.peer.peer();
        var departure =
                new Place.Vacancy(why, peer, stream.host.loop().deadline(channel.terms.hold()), how != Parting.LOST);
        Place.Vacancy awaited = whoIsAwaited(channel, how, departure);
        boolean goesOn = awaited != null || cursor.channels.size() > 1;
        long givenUp = !goesOn ? cursor.queued() : channel.terms.atLeastOnce() ? 0 : channel.inHand();
        report(channel, how, why, givenUp, goesOn);
        if (channel.accepted || how == Parting.REFUSED) {
            boolean left = how == Parting.CLOSED || how == Parting.UNSUBSCRIBED;
            places.tell(
                    left ? Notice.Kind.SUBSCRIBER_LEFT : Notice.Kind.SUBSCRIBER_LOST,
                    peer,
                    String.valueOf(why.getMessage()));
        }
        if (awaited == departure && (place.claim == null || hasPassed(place.claim) || channel.terms.isGroup())) {
            place.claim = departure;
        }
        detach(channel, how == Parting.REFUSED ? why : null);
        if (how == Parting.UNSUBSCRIBED
                && channel.accepted
                && cursor.channels.isEmpty()
                && awaited == null
                && cursor.own instanceof ReplayLog replay) {
            replay.giveUpPlace();
        }

        // The stream's end may have been lost with the connection, though every event was handled.
        boolean owesEnd = how == Parting.LOST && stream.ended && !channel.endReceived;
        boolean owesNothing = cursor.queued() == 0 && ((stream.isFinished() && !owesEnd) || !place.everAccepted);
        if (!cursor.channels.isEmpty()) {
            places.pump(place);
        } else if (awaited != null && !owesNothing) {
            await(place, awaited);
        } else {
            if (how != Parting.UNSUBSCRIBED && place.everAccepted && !owesNothing) {
                index.rememberLoss(place, givenUp, stream.log.endIndex());
            }
            giveUp(place, why, how == Parting.LOST && !owesNothing && !place.dialled.isEmpty() ? peer : null);
        }
    }

    /** Returns for whom the place is to be held once this channel has gone, if for anybody. */
    private Place.@Nullable Vacancy whoIsAwaited(OutChannel channel, Parting how, Place.Vacancy departure) {
        Place place = channel.place;
        if (place.vacancy != null) {
            return place.vacancy; // a newcomer that never accepted changes nothing
        }
        return switch (how) {
            case CLOSED -> channel.terms.atLeastOnce() ? departure : null;
            case LOST ->
                channel.terms.atLeastOnce() || (channel.request.dialled != null && !hasPassed(departure))
                        ? departure
                        : null;
            case UNSUBSCRIBED, REFUSED ->
                channel.terms.atLeastOnce() && place.claim != null && !hasPassed(place.claim) ? place.claim : null;
        };
    }

    /** Tells the publication's waits of what a lossless subscriber will never handle. */
    private void report(OutChannel channel, Parting how, TidegateException why, long givenUp, boolean goesOn) {
        // The publisher has chosen a subscriber that it dialled, and a group's events are nobody else's.
        boolean owed = channel.request.dialled != null || channel.terms.isGroup();
        boolean matters = channel.terms.isLossless() && (owed || how == Parting.REFUSED || how == Parting.LOST);
        long first = channel.place.cursor.firstUnhandled();
        boolean left = how == Parting.CLOSED || how == Parting.UNSUBSCRIBED;
        boolean tookAll =
                left && !channel.terms.atLeastOnce() && channel.place.cursor.isDrained() && channel.outstanding() == 0;
        if (matters && givenUp > 0 && (tookAll || (channel.endReceived && stream.host.isClosing()))) {
            // Closing promises delivery, which was made. Only a wait for the handlers would find anything amiss.
            stream.failures.keep(first, why, false);
        } else if (matters && givenUp > 0) {
            boolean resumes = channel.place.isResumable() && how != Parting.UNSUBSCRIBED;
            stream.failures.add(first, why, !resumes && !channel.endReceived && (owed || how == Parting.LOST));
        } else if (matters && how == Parting.LOST && !goesOn && !stream.isFinished()) {
            stream.failures.add(stream.log.endIndex() + 1, why, false); // it will miss whatever comes next
        } else if (how == Parting.REFUSED || (how == Parting.LOST && !channel.endReceived)) {
            stream.failures.log(why);
        }
    }

    /** Gives up a place; with a peer, after waiting for that in vain. */
    private void giveUp(Place place, TidegateException why, @Nullable Peer awaited) {
        places.remove(place);
        if (awaited != null) {
            gaveUp = place.dialled.isEmpty() ? why.getMessage() : gaveUp;
            places.tell(Notice.Kind.GAVE_UP, awaited, String.valueOf(why.getMessage()));
        }
        boolean lossless = place.isLossless() && place.everAccepted;
        if (lossless || awaited != null) {
            place.dialled.forEach(dialled -> dialled.givenUp(why, lossless));
        }
    }

    private void detach(OutChannel channel, @Nullable TidegateException refused) {
        places.subscribers -= channel.accepted ? 1 : 0;
        channel.place.cursor.detach(channel);
        if (channel.request.dialled != null) {
            channel.request.dialled.channels--;
            channel.request.dialled.channelGone(refused);
        }
    }

    private static boolean hasPassed(Place.Vacancy vacancy) {
        return vacancy.deadline().remaining() == 0;
    }

    private static String leftOver(Place place) {
        long count = place.cursor.queued();
        return count == 0 ? "" : ", with " + events(count) + " not known to be handled";
    }

    private static String events(long count) {
        return count + (count == 1 ? " event" : " events");
    }
}
