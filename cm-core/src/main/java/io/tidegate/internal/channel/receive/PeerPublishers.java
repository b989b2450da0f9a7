package io.tidegate.internal.channel.receive;

import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One peer as a publisher: its adverts and formats, our requests to it, and its channels. It belongs to the loop. */
final class PeerPublishers implements FrameHandler.Inbound {
    final PeerLink peer;
    final SubscribedStreams streams;
    final Listings listings;
    final WireFormat.Received formats = new WireFormat.Received();

    private final Map<Long, SubscribeRequest> requests = new LinkedHashMap<>();
    private final Map<Long, Messages.Advertise> adverts = new LinkedHashMap<>();
    private final List<@Nullable InChannel> channels = new ArrayList<>();

    /** Channels that this end has closed. Their frames are dropped until their END. */
    private final BitSet refused = new BitSet();

    /** Waking takes a lock, so channels whose events come interleaved are woken once each, not once a frame. */
    private final ArrayDeque<InChannel> unwoken = new ArrayDeque<>();

    private long lastRequest;

    PeerPublishers(PeerLink peer, SubscribedStreams streams) {
        this.peer = peer;
        this.streams = streams;
        this.listings = new Listings(peer.writer(), formats);
    }

    long request(SubscribeRequest request, long advert) {
        requests.put(++lastRequest, request);
        String stream = request.subscription.name;
        peer.writer()
                .send(
                        0,
                        new Messages.Subscribe(
                                lastRequest,
                                stream,
                                advert,
                                request.currentOptions().toAttributes()));
        return lastRequest;
    }

    void cancel(long request, boolean keepsPlace) {
        requests.remove(request);
        peer.writer().sendNumber(FrameType.UNSUBSCRIBE, keepsPlace ? FrameType.KEEPS : 0, 0, request);
    }

    /** Subscribes a new subscription to whatever this peer has advertised of its stream. */
    void answerAdverts(SubscribedStream subscription) {
        adverts.values().forEach(advert -> answer(subscription, advert));
    }

    /** Forgets a channel that is retired, at once or when its END comes. */
    void release(InChannel channel) {
        if (channels.get(channel.id) == channel) {
            channels.set(channel.id, null);
            refused.set(channel.id, !channel.isOver());
        }
    }

    @Override
    public void events(ByteBuffer frames, int at, long header) {
        InChannel channel = channel(Frames.channel(header));
        if (channel != null) {
            boolean owed = channel.owesWake;
            channel.events(frames, at, header);
            if (!owed) {
                unwoken.add(channel);
            }
        }
    }

    @Override
    public void wakeConsumers() {
        for (InChannel channel = unwoken.poll(); channel != null; channel = unwoken.poll()) {
            channel.wake();
        }
    }

    @Override
    public void announce(ByteBuffer head, IncomingBody body) {
        assert streams.host.loop().inLoop();
        long header = head.limit() < Frames.HEADER ? 0 : head.getLong(0);
        if (Frames.type(header) != FrameType.EVENTS || Frames.length(header) != head.limit()) {
            throw new ProtocolException("an announcement of " + head.limit() + " bytes holds no event's head");
        }
        InChannel channel = channel(Frames.channel(header));
        if (channel != null) {
            channel.announce(head, header, body);
        } else {
            body.refuse("the subscription is closed");
        }
    }

    @Override
    public void control(Frame frame) {
        assert streams.host.loop().inLoop();
        switch (frame.type()) {
            case FrameType.FORMAT -> formats.add(frame);
            case FrameType.ADVERTISE -> advertised(Messages.Advertise.read(frame.attributes()));
            case FrameType.WITHDRAW -> adverts.remove(frame.number(0));
            case FrameType.OPEN -> open(frame.channel(), Messages.Open.read(frame.attributes()));
            case FrameType.STREAM -> listings.add(Messages.Listed.read(frame.attributes()));
            case FrameType.LISTED -> listings.finish(frame.number(0));
            case FrameType.SUPERSEDED -> tell(frame.number(0), request -> request.superseded(peer));
            case FrameType.SUBSCRIBED -> {
                Messages.Subscribed answer = Messages.Subscribed.read(frame.attributes());
                tell(answer.id(), request -> request.subscribed(peer, answer));
            }
            case FrameType.REFUSE -> {
                Messages.Refuse refusal = Messages.Refuse.read(frame.attributes());
                String text = "publisher " + peer.who() + " cannot serve stream " + refusal.stream() + ": "
                        + refusal.reason();
                tell(refusal.request(), request -> request.refused(new FormatException(text)));
            }
            case FrameType.ASK -> {
                // A question may cross the channel's CLOSE, which has answered it.
                InChannel channel = find(frame.channel());
                if (channel != null) {
                    channel.ask(frame.number(0));
                }
            }
            case FrameType.EVALUATED,
                    FrameType.BROKEN,
                    FrameType.AHEAD,
                    FrameType.RECALL,
                    FrameType.DRAINED,
                    FrameType.END -> control(frame, channel(frame.channel()));
            default -> frame.skip();
        }
    }

    @Override
    public void closed(String reason) {
        assert streams.host.loop().inLoop();
        streams.closed(peer);
        // The requests come first, as they must see which streams were open. What they report waits for the channels.
        List<InChannel> open = channels.stream().filter(Objects::nonNull).toList();
        List.copyOf(requests.values()).forEach(request -> request.connectionLost(peer, reason));
        open.forEach(channel -> channel.lost(reason));
        listings.fail(new PeerLostException("lost " + peer.who() + ": " + reason));
    }

    private void control(Frame frame, @Nullable InChannel channel) {
        if (channel == null) {
            refused.set(frame.channel(), frame.type() != FrameType.END);
        } else if (frame.type() == FrameType.END) {
            channel.end(frame.flags(), frame.number(0));
        } else if (frame.type() == FrameType.DRAINED) {
            channel.lastEventSent(frame.flags(), frame.number(0));
        } else if (frame.type() == FrameType.BROKEN) {
            channel.broken(Messages.Broken.read(frame.attributes()).reason());
        } else if (frame.type() != FrameType.EVALUATED) {
            channel.shareChanged(frame.type() == FrameType.AHEAD);
        } else {
            channel.subscription.filterCounts.add(channel, Messages.Evaluated.read(frame.attributes()));
        }
    }

    private @Nullable InChannel find(int id) {
        return id < channels.size() ? channels.get(id) : null;
    }

    /** Returns an open channel, or null for one that this end has closed. */
    private @Nullable InChannel channel(int id) {
        InChannel channel = find(id);
        if (channel == null && !refused.get(id)) {
            throw new ProtocolException("it named channel " + id + ", which is not open");
        }
        return channel;
    }

    /** An answer may cross its request's cancelling. */
    private void tell(long id, Consumer<SubscribeRequest> answer) {
        SubscribeRequest request = requests.get(id);
        if (request != null) {
            answer.accept(request);
        }
    }

    private void advertised(Messages.Advertise advert) {
        if (adverts.size() >= Messages.CHANNEL_LIMIT || adverts.putIfAbsent(advert.id(), advert) != null) {
            throw new ProtocolException("its advert " + advert.id() + " is a repeat, or one too many");
        }
        // A request outlives its advert's withdrawal, until the peer answers it.
        if (requests.size() >= Messages.CHANNEL_LIMIT) {
            throw new ProtocolException("it goes on advertising with " + requests.size() + " subscriptions standing");
        }
        streams.listening.forEach(subscription -> answer(subscription, advert));
    }

    private void answer(SubscribedStream subscription, Messages.Advertise advert) {
        if (StreamNames.matches(subscription.name, advert.stream())) {
            subscription.positions.resume(advert, peer);
            new SubscribeRequest(subscription, null, null).send(this, advert.id());
        }
    }

    private void open(int id, Messages.Open open) {
        if (id > channels.size() || id >= Messages.CHANNEL_LIMIT || refused.get(id) || find(id) != null) {
            throw new ProtocolException("it opened channel " + id + ", which is in use or out of turn");
        }
        if (id == channels.size()) {
            channels.add(null);
        }
        SubscribeRequest request = requests.get(open.request());
        if (request == null || !request.wantsChannel()) {
            refuse(id, Messages.Cause.OTHER, "");
            return;
        }
        SubscribedStream subscription = request.subscription;
        if (open.window() > subscription.options.queue() || !StreamNames.matches(subscription.name, open.stream())) {
            throw new ProtocolException("it opened stream " + open.stream() + " with " + open.window()
                    + " bytes of credit, which is not what was asked for");
        }
        try {
            if (open.format() != 0) {
                Codecs.decoder(formats.get(open.format()), subscription.type);
            }
        } catch (FormatException e) {
            String reason = Text.printable(String.valueOf(e.getMessage()));
            refuse(id, Messages.Cause.FORMAT, reason);
            request.refused(new FormatException(
                    "cannot read stream " + open.stream() + " of publisher " + peer.who() + ": " + reason));
            return;
        }
        var channel = new InChannel(id, this, request, open);
        channels.set(id, channel);
        subscription.channels.add(channel);
        subscription.outcomes.publisherJoined(channel.position);
        request.opened(channel);
        channel.acks.signal(FrameType.ACCEPT);
        channel.position.add(channel);
        request.tellOwner();
    }

    private void refuse(int id, Messages.Cause cause, String reason) {
        refused.set(id);
        peer.writer().send(id, new Messages.Close(cause, reason, false));
    }
}
