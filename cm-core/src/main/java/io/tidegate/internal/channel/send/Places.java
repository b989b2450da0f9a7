package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A publication's places, and the rules by which subscribers take them. The cursor lock
 * guards it. All but {@link #pump}, {@link #remove} and {@link #awaited} run in the loop.
 */
final class Places {
    private static final int LIMIT = 1 << 16;

    final List<Place> all = new ArrayList<>();
    final Departures departures;

    /** The channels that have been accepted. */
    int subscribers;

    /** Why the last subscriber that could not take this stream refused it, until a caller is told. */
    @Nullable
    TidegateException refusal;

    private final PublishedStream stream;
    private final PlaceIndex index = new PlaceIndex();

    private long lastSerial;

    Places(PublishedStream stream) {
        this.stream = stream;
        departures = new Departures(stream, this, index);
    }

    /** Opens a channel for a request. Throws {@link FormatException} if the request does not fit this publication. */
    @SuppressWarnings("ReferenceEquality") // one departure is told from another
    OutChannel join(PeerLink peer, int channelId, StandingRequest request) {
        SubscribeOptions options = request.options;
        Filter where = compile(options.where());
        DeliveryTerms terms = DeliveryTerms.agree(options, stream.settings);
        Object key = PlaceIndex.keyOf(options, request.dialled);
        Messages.Resume resume = terms.isGroup() ? null : request.takeResume(stream);
        Place place = ownPlace(key, terms, peer, request);
        if (place != null && resume != null && stream.store != null && !place.everAccepted) {
            remove(place); // it was reserved from this publication on, and an earlier one may have more for it
            place = null;
        }
        if (place != null && !terms.isGroup() && place.claim == place.vacancy) {
            place.claim = null; // it is back, and has no claim against itself
        }
        boolean knowsItsStart =
                stream.store != null && (resume != null || !options.start().equals(Start.RETAINED));
        place = place != null || knowsItsStart ? place : index.toTakeOver(key, terms, request.dialled);
        long missed = 0;
        if (place == null) {
            place = add(key, terms, where, resume);
            long lost = lostBefore(key, terms, request, place.cursor.resumeAfter());
            missed = Math.max(place.cursor.missedAtStart, resume == null && !place.isStored() ? lost : 0);
        }
        place.expiry.cancel();
        index.occupy(place, key);
        place.describe(options, peer.peer(), peer.who());
        place.isOwn = peer.isSelf();
        if (request.dialled != null) {
            place.dialled.add(request.dialled);
            request.dialled.places.add(place);
            request.dialled.channels++;
        }
        var channel = new OutChannel(channelId, peer, place, terms.after(place.cursor.terms), request, stream);
        place.cursor.attach(channel);
        stream.served(place.cursor, peer.piggybackLimit());
        channel.open(place.cursor.resumeAfter(), missed);
        pump(place);
        return channel;
    }

    /** Holds a place for a subscriber whose request stands while it is away, if it would be served at least once. */
    void reserve(SubscribeOptions options, Peer peer, String who, Place.Vacancy vacancy) {
        try {
            DeliveryTerms terms = DeliveryTerms.agree(options, stream.settings);
            Object key = PlaceIndex.keyOf(options, null);
            if (terms.atLeastOnce() && index.own(key) == null) {
                Place place = add(key, terms, compile(options.where()), null);
                index.occupy(place, key);
                place.describe(options, peer, who);
                place.claim = vacancy;
                stream.served(place.cursor, Integer.MAX_VALUE);
                departures.await(place, vacancy);
            }
        } catch (FormatException e) {
            // The subscriber is refused, with this reason, when it is back.
        }
    }

    /** A request did not fit, and so got no channel. */
    void refused(PeerLink peer, String reason, @Nullable DialledSubscriber dialled) {
        refusal = new FormatException("cannot serve stream " + stream.name + " to " + peer.who() + ": " + reason);
        stream.failures.log(refusal);
        if (dialled != null) {
            dialled.channelGone(refusal);
        }
    }

    void accepted(OutChannel channel) {
        if (channel.accepted) {
            return;
        }
        Place place = channel.place;
        channel.accepted = true;
        channel.noteSatisfied();
        place.everAccepted = true;
        place.vacancy = null;
        place.cursor.suspended = false;
        subscribers++;
        departures.gaveUp = null;
        tell(Notice.Kind.SUBSCRIBER_JOINED, channel.peer.peer(), channel.who() + " joined stream " + stream.name);
        if (channel.request.dialled != null) {
            channel.request.dialled.accepted(channel.peer);
        }
        pump(place);
    }

    /** Returns the place that is a subscriber's own, cleared of whoever else had it. */
    private @Nullable Place ownPlace(Object key, DeliveryTerms terms, PeerLink peer, StandingRequest request) {
        Place place = index.own(key);
        if (place == null) {
            return null;
        }
        DeliveryTerms former = place.cursor.terms;
        boolean continues = terms.continues(former);
        if (!continues && (terms.isGroup() || (former.atLeastOnce() && place.cursor.queued() > 0))) {
            String theirs = former.options().where();
            String where = theirs.isEmpty() ? "none" : "'" + Text.printable(theirs) + "'";
            throw new FormatException(
                    terms.isGroup()
                            ? "the members of " + place.who + " must have one where expression, and the others have "
                                    + where
                            : "events are waiting for " + place.who
                                    + ", with overflow=block and for a where expression " + where
                                    + "; take them with those settings, or use another name");
        }
        if (!terms.isGroup() && !place.cursor.channels.isEmpty()) {
            displace(place.cursor.channels.get(0), peer, request);
        }
        if (!continues && place.index >= 0) {
            remove(place);
        }
        return place.index >= 0 ? place : null;
    }

    /** A subscriber may be back before this end has noticed the break; or a namesake may come while it still runs. */
    private void displace(OutChannel old, PeerLink peer, StandingRequest request) {
        if (old.terms.options().identity() == request.options.identity()
                && old.peer != peer
                && request.dialled == null) {
            String reason = "it came back on a new connection";
            departures.lost(old, reason);
            old.peer.lose(reason);
        } else {
            old.sendEnd(FrameType.LEFT | FrameType.REPLACED, 0);
            departures.lost(old, peer.who() + " subscribed with the same name");
        }
    }

    /** Counts the events up to a sequence that were meant for a subscriber with a new place, and that it will not get. */
    private long lostBefore(Object key, DeliveryTerms terms, StandingRequest request, long after) {
        long missed = index.takeLoss(key, terms, after);
        DialledSubscriber dialled = request.dialled;
        if (dialled != null && dialled.channels == 0 && terms.isLossless()) {
            // It has come in place of whoever was at that contact, but under another name or with another filter.
            for (Place former : dialled.places) {
                boolean waits = former.cursor.channels.isEmpty() && former.cursor.queued() > 0;
                missed = waits ? Math.max(missed, after + 1 - former.cursor.firstUnhandled()) : missed;
            }
        }
        return missed;
    }

    private Place add(Object key, DeliveryTerms terms, @Nullable Filter where, Messages.@Nullable Resume resume) {
        if (all.size() >= LIMIT) {
            throw new FormatException("it has " + LIMIT + " subscribers already, counting those that are awaited");
        }
        SendCursor cursor = stream.kept.newCursor(terms, where, resume);
        var place = new Place(key, cursor, stream.host.loop(), due -> stream.change(() -> departures.expireIfDue(due)));
        place.index = all.size();
        place.serial = ++lastSerial;
        all.add(place);
        cursor.place = place;
        if (cursor.own instanceof FilteredLog own && own.mayGoLive()) {
            stream.filtersChanged(1);
        }
        return place;
    }

    private @Nullable Filter compile(String where) {
        try {
            Filter filter = where.isEmpty() ? null : Filter.parse(where);
            if (filter != null) {
                filter.bind(stream.type);
            }
            return filter;
        } catch (IllegalArgumentException e) {
            throw new FormatException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Sends what a place has pending. On any thread. */
    void pump(Place place) {
        if (place.index >= 0) {
            place.cursor.pump();
            TidegateException failure = place.cursor.failure();
            if (failure != null) {
                departures.breakOff(place, failure);
            } else if (place.cursor.hasOverflowed()) {
                departures.cutOff(place);
            }
        }
    }

    /** A timer that is still set finds the place gone. */
    void remove(Place place) {
        Place last = all.remove(all.size() - 1);
        if (last != place) {
            last.index = place.index;
            all.set(last.index, last);
        }
        place.index = -1;
        index.remove(place);
        place.dialled.forEach(dialled -> dialled.places.remove(place));
        stream.host.loop().execute(place.expiry::cancel);
        place.cursor.close();
        if (place.cursor.own instanceof FilteredLog own && own.mayGoLive()) {
            stream.filtersChanged(-1);
        }
        stream.reviewSoon();
    }

    /** Returns why somebody is awaited, if anybody is. */
    @Nullable
    String awaited() {
        return all.stream()
                .map(place -> place.vacancy)
                .filter(Objects::nonNull)
                .map(vacancy -> String.valueOf(vacancy.why().getMessage()))
                .findFirst()
                .orElse(null);
    }

    void tell(Notice.Kind kind, Peer peer, String text) {
        stream.host.notice(kind, peer, stream.name, text);
    }
}
