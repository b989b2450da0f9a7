package io.tidegate.internal.publish;

import io.tidegate.FormatException;
import io.tidegate.TidegateException;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Sides;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.internal.wire.WireFormat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One peer as a subscriber: its standing requests, and the channels that they opened. It belongs to the loop. */
final class PeerSubscribers implements Sides.Outbound {
    /** Joining or leaving a stream looks at all its subscribers, so one peer must not bring them without number. */
    private static final int CHANNELS_PER_STREAM = 2048;

    private static final long WHERE_CHARACTERS = 16L << 20;

    private final Session session;
    private final Publications publications;
    private final Map<Long, Request> requests = new LinkedHashMap<>();
    private final Map<Long, Invitation> adverts = new HashMap<>();
    private final List<@Nullable OutChannel> channels = new ArrayList<>();
    private final BitSet idsInUse = new BitSet();
    private final Set<Offered> offers = ConcurrentHashMap.newKeySet();
    private final Map<Outflow, Integer> channelCounts = new HashMap<>();
    private long lastAdvert;
    private long whereCharacters;

    private record Request(long id, String pattern, Wishes wishes) {}

    PeerSubscribers(Session session, Publications publications) {
        this.session = session;
        this.publications = publications;
    }

    /** Returns whether a connection holds memory for events that it has yet to pull. From any thread. */
    static boolean hasOffers(Session session) {
        return !((PeerSubscribers) session.outbound()).offers.isEmpty();
    }

    /** Opens a channel for each standing request that a new publication answers. */
    void published(Outflow outflow) {
        for (Request request : requests.values()) {
            if (StreamNames.matches(request.pattern, outflow.stream)) {
                open(outflow, request, null);
            }
        }
    }

    long advertise(Invitation invitation) {
        adverts.put(++lastAdvert, invitation);
        session.outlet().send(0, new Messages.Advertise(lastAdvert, invitation.outflow.stream));
        return lastAdvert;
    }

    void withdraw(long advert) {
        adverts.remove(advert);
        session.outlet().sendNumber(FrameType.WITHDRAW, 0, advert);
    }

    void offer(Offered offer) {
        offers.add(offer);
        publications.holds().beforeOffer(session);
        session.offer(offer);
    }

    /** Returns whether the offer was still open. */
    boolean finished(Offered offer) {
        return offers.remove(offer);
    }

    @Override
    public void control(Frame frame) {
        switch (frame.type()) {
            case FrameType.SUBSCRIBE -> subscribe(Messages.Subscribe.read(frame.attributes()));
            case FrameType.UNSUBSCRIBE -> unsubscribe(frame.number(0));
            case FrameType.HELD -> publications.holds().held(session, frame.number(0));
            case FrameType.LIST -> list(frame.number(0));
            case FrameType.ACCEPT, FrameType.ACK, FrameType.FAILED, FrameType.RECEIVED, FrameType.CLOSE -> {
                OutChannel channel = frame.channel() < channels.size() ? channels.get(frame.channel()) : null;
                if (channel == null) {
                    throw new ProtocolException("it named channel " + frame.channel() + ", which is not open");
                }
                Outflow outflow = channel.feed.outflow;
                outflow.lock.lock();
                try {
                    control(frame, outflow, channel);
                } finally {
                    outflow.unlockChanged();
                }
            }
            default -> frame.skip();
        }
    }

    private void control(Frame frame, Outflow outflow, OutChannel channel) {
        if (frame.type() == FrameType.CLOSE) {
            Messages.Close close = Messages.Close.read(frame.attributes());
            channel.sendEnd(FrameType.LEFT);
            channels.set(channel.id, null);
            idsInUse.clear(channel.id);
            channelCounts.computeIfPresent(outflow, (unused, count) -> count > 1 ? count - 1 : null);
            if (!channel.detached) {
                outflow.roster.closed(channel, close);
            }
        } else if (!channel.detached) {
            switch (frame.type()) {
                case FrameType.ACK -> {
                    channel.acknowledge(frame.number(0), frame.number(1), frame.number(2));
                    channel.feed.pump();
                }
                case FrameType.ACCEPT -> outflow.roster.accepted(channel);
                case FrameType.FAILED -> failed(outflow, channel, Messages.Failed.read(frame.attributes()));
                default -> channel.received = channel.endSent;
            }
        }
    }

    private static void failed(Outflow outflow, OutChannel channel, Messages.Failed failed) {
        TidegateException failure = failed.cause()
                .exception("event " + failed.sequence() + " of stream " + outflow.stream + " failed at " + channel.who()
                        + ": " + failed.reason());
        if (channel.terms.isLossless()) {
            outflow.failures.add(failed.sequence(), failure, failed.cause() == Messages.Cause.OTHER);
        } else {
            outflow.failures.log(failure);
        }
    }

    @Override
    public void windowChanged() {
        channels.stream().filter(Objects::nonNull).forEach(channel -> channel.feed.outflow.changed.raise());
        publications.memory().windowChanged();
    }

    @Override
    public void closed(String reason) {
        for (Offered offer : offers) {
            offer.parcel.quarantine();
            offer.parcel.release();
        }
        offers.clear();
        publications.holds().closed(session);
        channels.stream()
                .filter(Objects::nonNull)
                .forEach(channel -> channel.feed.outflow.change(() -> {
                    if (!channel.detached) {
                        channel.feed.outflow.roster.lost(channel, reason);
                    }
                }));
        List.copyOf(adverts.values()).forEach(Invitation::connectionLost);
        publications.memory().windowChanged();
    }

    /** Returns a stream that the peer waits for in vain, as when one end has misspelt it. */
    Optional<String> unmatched() {
        return requests.values().stream()
                .map(request -> request.pattern)
                .filter(pattern -> publications.matching(pattern).isEmpty())
                .findFirst();
    }

    private void subscribe(Messages.Subscribe message) {
        var request = new Request(message.id(), message.stream(), Wishes.read(message.options()));
        String hint = "";
        if (message.advert() != 0) {
            Invitation invitation = adverts.get(message.advert());
            if (invitation != null) {
                open(invitation.outflow, request, invitation);
            }
        } else {
            if (requests.size() >= Messages.CHANNEL_LIMIT || requests.putIfAbsent(request.id, request) != null) {
                throw new ProtocolException("its subscription " + request.id + " is a repeat, or one too many");
            }
            whereCharacters += request.wishes.where().length();
            if (whereCharacters > WHERE_CHARACTERS) {
                throw new ProtocolException(
                        "its where expressions have over " + WHERE_CHARACTERS + " characters in all");
            }
            List<Outflow> found = publications.matching(request.pattern);
            found.forEach(outflow -> open(outflow, request, null));
            hint = found.isEmpty() ? publications.hint() : "";
        }
        session.outlet().send(0, new Messages.Subscribed(request.id, hint));
    }

    private void unsubscribe(long id) {
        Request request = requests.remove(id);
        if (request != null) {
            whereCharacters -= request.wishes.where().length();
        }
    }

    private void list(long id) {
        for (Outflow outflow : publications.all()) {
            Optional<WireFormat> format = outflow.read(() -> Optional.ofNullable(outflow.packer.latestFormat()));
            format.ifPresent(session.outlet()::describe);
            session.outlet()
                    .send(
                            0,
                            new Messages.Listed(
                                    id,
                                    outflow.stream,
                                    format.map(known -> known.id).orElse(0)));
        }
        session.outlet().sendNumber(FrameType.LISTED, 0, id);
    }

    private void open(Outflow outflow, Request request, @Nullable Invitation invitation) {
        int id = idsInUse.nextClearBit(0);
        if (id >= Messages.CHANNEL_LIMIT) {
            session.fail("it asked for more than " + Messages.CHANNEL_LIMIT + " channels on one connection");
            return;
        }

        outflow.change(() -> {
            try {
                if (channelCounts.getOrDefault(outflow, 0) >= CHANNELS_PER_STREAM) {
                    throw new FormatException(
                            "one peer may have at most " + CHANNELS_PER_STREAM + " subscriptions to it");
                }
                OutChannel channel = outflow.roster.join(session, id, request.id, request.wishes, invitation);
                idsInUse.set(id);
                channelCounts.merge(outflow, 1, Integer::sum);
                if (id == channels.size()) {
                    channels.add(null);
                }
                channels.set(id, channel);
            } catch (FormatException e) {
                String reason = String.valueOf(e.getMessage());
                session.outlet().send(0, new Messages.Refuse(request.id, outflow.stream, reason));
                outflow.roster.refused(session, Text.printable(reason), invitation);
            }
        });
    }
}
