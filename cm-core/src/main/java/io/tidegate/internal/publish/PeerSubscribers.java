package io.tidegate.internal.publish;

import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Sides;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One peer as a subscriber: its standing requests, and the channels that they opened. It belongs to the loop. */
final class PeerSubscribers implements Sides.Outbound {
    private final Session session;
    private final Publications publications;
    private final Map<Long, Messages.Subscribe> requests = new LinkedHashMap<>();
    private final Map<Long, Invitation> adverts = new HashMap<>();
    private final List<@Nullable Open> channels = new ArrayList<>();
    private final BitSet idsInUse = new BitSet();
    private final Set<Offered> offers = new HashSet<>();
    private long lastAdvert;

    private record Open(Outflow outflow, Feed feed) {}

    PeerSubscribers(Session session, Publications publications) {
        this.session = session;
        this.publications = publications;
    }

    /** Opens a channel for each standing request that a new publication answers. */
    void published(Outflow outflow) {
        for (Messages.Subscribe request : requests.values()) {
            if (request.stream().equals(outflow.stream)) {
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
            case FrameType.UNSUBSCRIBE -> requests.remove(frame.number(0));
            case FrameType.ACCEPT, FrameType.ACK, FrameType.FAILED, FrameType.RECEIVED, FrameType.CLOSE -> {
                Open open = frame.channel() < channels.size() ? channels.get(frame.channel()) : null;
                if (open == null) {
                    throw new ProtocolException("it named channel " + frame.channel() + ", which is not open");
                }
                open.outflow.lock.lock();
                try {
                    control(frame, open.feed, open.feed.channel);
                } finally {
                    open.outflow.lock.unlock();
                    open.outflow.changed.raise();
                }
            }
            default -> frame.skip();
        }
    }

    private void control(Frame frame, Feed feed, OutChannel channel) {
        switch (frame.type()) {
            case FrameType.ACK -> {
                channel.acknowledge(frame.number(0), frame.number(1), frame.number(2));
                feed.pump();
            }
            case FrameType.ACCEPT -> {
                channel.accepted = true;
                if (feed.invitation != null) {
                    feed.invitation.accepted(session);
                }
            }
            case FrameType.FAILED -> {
                Messages.Failed failed = Messages.Failed.read(frame.attributes());

                feed.failed(failed.sequence(), failed.cause(), failed.reason());
            }
            case FrameType.RECEIVED -> channel.received = channel.endSent;
            default -> {
                feed.closed(Messages.Close.read(frame.attributes()));
                channels.set(channel.id, null);
                idsInUse.clear(channel.id);
            }
        }
    }

    @Override
    public void windowChanged() {
        channels.stream().filter(Objects::nonNull).forEach(open -> open.outflow.changed.raise());
        publications.memory().windowChanged();
    }

    @Override
    public void closed(String reason) {
        for (Offered offer : offers) {
            offer.parcel.quarantine();
            offer.parcel.release();
        }
        offers.clear();
        channels.stream().filter(Objects::nonNull).forEach(open -> open.outflow.change(() -> open.feed.lost(reason)));
        List.copyOf(adverts.values()).forEach(Invitation::connectionLost);
        publications.memory().windowChanged();
    }

    private void subscribe(Messages.Subscribe request) {
        String hint = "";
        if (request.advert() != 0) {
            Invitation invitation = adverts.get(request.advert());
            if (invitation != null) {
                open(invitation.outflow, request, invitation);
            }
        } else {
            if (requests.size() >= Messages.CHANNEL_LIMIT || requests.putIfAbsent(request.id(), request) != null) {
                throw new ProtocolException("its subscription " + request.id() + " is a repeat, or one too many");
            }
            Outflow outflow = publications.find(request.stream());
            if (outflow != null) {
                open(outflow, request, null);
            } else {
                hint = publications.hint();
            }
        }
        session.outlet().send(0, new Messages.Subscribed(request.id(), hint));
    }

    private void open(Outflow outflow, Messages.Subscribe request, @Nullable Invitation invitation) {
        int id = idsInUse.nextClearBit(0);
        if (id >= Messages.CHANNEL_LIMIT) {
            session.fail("it asked for more than " + Messages.CHANNEL_LIMIT + " channels on one connection");
            return;
        }
        outflow.change(() -> {
            var feed = new Feed(outflow, session, id, request, invitation);
            idsInUse.set(id);
            if (id == channels.size()) {
                channels.add(null);
            }
            channels.set(id, new Open(outflow, feed));
            outflow.add(feed);
        });
    }
}
