package io.tidegate.internal.subscribe;

import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.internal.codec.Codecs;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.connection.Sides;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.EventFrame;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.internal.wire.WireFormat;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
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

/** One peer as a publisher: its adverts and formats, our requests to it, and its channels. It belongs to the loop. */
final class PeerPublishers implements Sides.Inbound {
    final Listings listings;

    private final Session session;
    private final Subscriptions subscriptions;
    private final WireFormat.Received formats = new WireFormat.Received();
    private final Map<Long, Request> requests = new HashMap<>();
    private final Map<Long, String> adverts = new LinkedHashMap<>();
    private final List<@Nullable InChannel> channels = new ArrayList<>();

    /** Channels that were refused as they opened. Their frames are dropped until their END. */
    private final BitSet refused = new BitSet();

    /** Retired channels whose pulls have been aborted but have not ended. */
    private final Set<InChannel> draining = new HashSet<>();

    /** Waking takes a lock, so channels whose events come interleaved are woken once each, not once an event. */
    private final ArrayDeque<InChannel> unwoken = new ArrayDeque<>();

    private long lastRequest;

    PeerPublishers(Session session, Subscriptions subscriptions) {
        this.session = session;
        this.subscriptions = subscriptions;
        this.listings = new Listings(session.outlet(), formats);
    }

    long request(Request request, long advert) {
        requests.put(++lastRequest, request);
        session.outlet()
                .send(
                        0,
                        new Messages.Subscribe(
                                lastRequest, request.subscriber.stream(), advert, request.wishes.options()));
        return lastRequest;
    }

    void cancel(long request) {
        requests.remove(request);
        session.outlet().sendNumber(FrameType.UNSUBSCRIBE, 0, request);
    }

    /** Subscribes a new subscription to whatever this peer has advertised of its stream. */
    void answerAdverts(Subscriber<?> subscriber) {
        adverts.forEach((advert, stream) -> answer(subscriber, advert, stream));
    }

    /** Forgets a channel that is retired, at once or when its END comes. */
    void release(InChannel channel) {
        if (channel.isPulling()) {
            draining.add(channel);
        } else {
            draining.remove(channel);
        }
        if (channels.get(channel.id) == channel) {
            channels.set(channel.id, null);
            refused.set(channel.id, !channel.isOver());
        }
    }

    @Override
    public int events(ByteBuffer frames, int at, int to, long header) {
        InChannel channel = channel(Frames.channel(header));
        if (channel == null) {
            return at + Frames.padded(Frames.length(header));
        }
        boolean owed = channel.owesWake;
        int next = channel.events(frames, at, to, header);
        if (channel.owesWake && !owed) {
            unwoken.add(channel);
        }
        return next;
    }

    @Override
    public void wakeConsumers() {
        for (InChannel channel = unwoken.poll(); channel != null; channel = unwoken.poll()) {
            channel.wake();
        }
    }

    @Override
    public Pull announce(ByteBuffer head, int from, int to, long length, PullSource source) {
        long header = to - from < EventFrame.FIXED
                ? 0
                : head.duplicate().order(ByteOrder.LITTLE_ENDIAN).getLong(from);
        if (Frames.type(header) != FrameType.PULLED
                || Frames.length(header) != to - from
                || to - from > Frames.HEAD_LIMIT) {
            throw new ProtocolException("an announcement of " + (to - from) + " bytes holds no event's head");
        }
        InChannel channel = channel(Frames.channel(header));
        return channel != null ? channel.announce(head, from, header, length, source) : new Unwanted(source);
    }

    @Override
    public void control(Frame frame) {
        switch (frame.type()) {
            case FrameType.FORMAT -> formats.add(frame);
            case FrameType.ADVERTISE -> advertised(Messages.Advertise.read(frame.attributes()));
            case FrameType.WITHDRAW -> adverts.remove(frame.number(0));
            case FrameType.SUBSCRIBED -> subscribed(Messages.Subscribed.read(frame.attributes()));
            case FrameType.OPEN -> open(frame.channel(), Messages.Open.read(frame.attributes()));
            case FrameType.REFUSE -> refused(Messages.Refuse.read(frame.attributes()));
            case FrameType.STREAM -> listings.add(Messages.Listed.read(frame.attributes()));
            case FrameType.HOLD -> subscriptions.shared.pulls().hold(session, frame.number(0));
            case FrameType.LISTED -> listings.finish(frame.number(0));
            case FrameType.GAP -> {
                InChannel channel = channel(frame.channel());
                if (channel != null) {
                    channel.gap(frame.number(0));
                }
            }
            case FrameType.EVALUATED -> {
                InChannel channel = channel(frame.channel());
                if (channel != null) {
                    channel.subscriber.evaluations.add(channel, Messages.Evaluated.read(frame.attributes()));
                }
            }
            case FrameType.ASK -> {
                // A question may cross the channel's CLOSE, which has answered it.
                InChannel channel = find(frame.channel());
                if (channel != null) {
                    channel.ask(frame.number(0));
                }
            }
            case FrameType.END -> {
                InChannel channel = channel(frame.channel());
                refused.clear(frame.channel());
                if (channel != null) {
                    channel.end(frame.flags());
                }
            }
            default -> frame.skip();
        }
    }

    @Override
    public void closed(String reason) {
        channels.stream().filter(Objects::nonNull).toList().forEach(channel -> channel.lost(reason));
        List.copyOf(draining).forEach(channel -> channel.lost(reason));
        List.copyOf(requests.values()).forEach(request -> request.connectionLost(session, reason));
        listings.fail(new PeerLostException("lost " + session.who() + ": " + reason));
        subscriptions.shared.pulls().forget(session);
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

    private void advertised(Messages.Advertise advert) {
        if (adverts.size() >= Messages.CHANNEL_LIMIT || adverts.putIfAbsent(advert.id(), advert.stream()) != null) {
            throw new ProtocolException("its advert " + advert.id() + " is a repeat, or one too many");
        }
        // A request outlives its advert's withdrawal, until the peer answers it.
        if (requests.size() >= Messages.CHANNEL_LIMIT) {
            throw new ProtocolException("it goes on advertising with " + requests.size() + " subscriptions standing");
        }
        subscriptions.listening().forEach(subscriber -> answer(subscriber, advert.id(), advert.stream()));
    }

    private void answer(Subscriber<?> subscriber, long advert, String stream) {
        if (StreamNames.matches(subscriber.stream(), stream)) {
            new Request(subscriber, null).send(this, advert);
        }
    }

    private void subscribed(Messages.Subscribed answer) {
        Request request = requests.get(answer.id());
        if (request != null) {
            request.subscribed(answer.hint());
        }
    }

    private void refused(Messages.Refuse refusal) {
        Request request = requests.get(refusal.request());
        if (request != null) {
            request.refused(new FormatException("publisher " + session.who() + " cannot serve stream "
                    + refusal.stream() + ": " + refusal.reason()));
        }
    }

    private void open(int id, Messages.Open open) {
        InChannel old = find(id);
        if (id > channels.size() || id >= Messages.CHANNEL_LIMIT || refused.get(id) || (old != null && !old.isOver())) {
            throw new ProtocolException("it opened channel " + id + ", which is in use or out of turn");
        }
        if (id == channels.size()) {
            channels.add(null);
        }
        channels.set(id, null);
        Request request = requests.get(open.request());
        if (request == null || !request.wantsChannel()) {
            refuse(id, Messages.Cause.OTHER, "");
            return;
        }
        Subscriber<?> subscriber = request.subscriber;
        if (open.window() > subscriber.wishes.queue() || !StreamNames.matches(subscriber.stream(), open.stream())) {
            throw new ProtocolException("it opened stream " + open.stream() + " with " + open.window()
                    + " bytes of credit, which is not what was asked for");
        }
        try {
            if (open.format() != 0) {
                Codecs.decoder(formats.get(open.format()), subscriber.type);
            }
        } catch (FormatException e) {
            String reason = Text.printable(String.valueOf(e.getMessage()));
            refuse(id, Messages.Cause.FORMAT, reason);
            request.refused(new FormatException(
                    "cannot read stream " + open.stream() + " of publisher " + session.who() + ": " + reason));
            return;
        }
        var channel = new InChannel(id, session, request, open, formats);
        channels.set(id, channel);
        subscriber.channels.add(channel);
        request.opened(channel);
        channel.receipts.signal(FrameType.ACCEPT);
    }

    private void refuse(int id, Messages.Cause cause, String reason) {
        refused.set(id);
        session.outlet().send(id, new Messages.Close(cause, reason));
    }

    /** An event that was announced before the publisher had heard of its channel's closing. */
    private final class Unwanted implements Pull {
        private boolean finished;

        Unwanted(PullSource source) {
            subscriptions.shared.loop().execute(() -> {
                if (!finished && session.isOpen()) {
                    source.abort("the subscription is closed");
                }
            });
        }

        @Override
        public void stop() {
            // It never had a chunk.
        }

        @Override
        public void finish(@Nullable String failure) {
            finished = true;
        }
    }
}
