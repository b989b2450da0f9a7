package io.tidegate.internal.channel.send;

import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.internal.wire.WireFormat;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One peer as a subscriber: its requests, and the channels that they opened. It belongs to the loop. */
final class PeerSubscribers implements FrameHandler.Outbound {
    /** Each submit looks at all of a stream's subscribers, so one peer must not bring them without number. */
    private static final int CHANNELS_PER_STREAM = 2048;

    private static final long WHERE_CHARACTERS = 16L << 20;

    final PeerLink peer;
    private final PublishedStreams streams;
    private final Map<Long, StandingRequest> requests = new LinkedHashMap<>();
    private final Map<Long, DialledSubscriber> adverts = new LinkedHashMap<>();
    private final List<@Nullable OutChannel> channels = new ArrayList<>();
    private final BitSet idsInUse = new BitSet();
    private final Map<PublishedStream, Integer> channelCounts = new LinkedHashMap<>();
    /** For the next request: the last event that it has had of each publication, by that one's identity. */
    private Map<Long, Messages.Resume> resumes = new HashMap<>();

    /** How many more its standing requests keep, for logs that are not published yet. */
    private int keptResumes;

    private long lastAdvert;
    private long whereCharacters;

    PeerSubscribers(PeerLink peer, PublishedStreams streams) {
        this.peer = peer;
        this.streams = streams;
    }

    long advertise(DialledSubscriber dialled) {
        adverts.put(++lastAdvert, dialled);
        peer.writer().send(0, new Messages.Advertise(lastAdvert, dialled.stream.name, dialled.identity));
        return lastAdvert;
    }

    void withdraw(long advert) {
        adverts.remove(advert);
        peer.writer().sendNumber(FrameType.WITHDRAW, 0, advert);
    }

    /** Returns a stream that the peer waits for in vain, as when one end has misspelt it. */
    Optional<String> unmatched() {
        return requests.values().stream()
                .map(request -> request.pattern)
                .filter(pattern -> streams.matching(pattern).isEmpty())
                .findFirst();
    }

    @Override
    public void control(Frame frame) {
        assert streams.host.loop().inLoop();
        switch (frame.type()) {
            case FrameType.SUBSCRIBE -> subscribe(Messages.Subscribe.read(frame.attributes()));
            case FrameType.UNSUBSCRIBE -> unsubscribe(frame.number(0), frame.has(FrameType.KEEPS));
            case FrameType.NOTED ->
                Optional.ofNullable(requests.get(frame.number(0))).ifPresent(StandingRequest::missedWasNoted);
            case FrameType.LIST -> list(frame.number(0));
            case FrameType.RESUME -> resume(Messages.Resume.read(frame.attributes()));
            case FrameType.ACCEPT,
                    FrameType.ACK,
                    FrameType.FAILED,
                    FrameType.RECEIVED,
                    FrameType.RETURNED,
                    FrameType.PAUSED,
                    FrameType.CLOSE -> {
                OutChannel channel = frame.channel() < channels.size() ? channels.get(frame.channel()) : null;
                if (channel == null) {
                    throw new ProtocolException("it named channel " + frame.channel() + ", which is not open");
                }
                channel.stream.lock();
                try {
                    control(frame, channel.stream, channel);
                } finally {
                    channel.stream.unlock();
                    if (frame.type() == FrameType.ACCEPT) {
                        channel.stream.changed.raise();
                    } else {
                        channel.stream.reviewSoon();
                    }
                }
            }
            default -> frame.skip();
        }
    }

    @Override
    public void windowChanged() {
        channelCounts.keySet().forEach(stream -> stream.changed.raise());
        streams.memory.changed.raise();
    }

    @Override
    public void closed(String reason) {
        assert streams.host.loop().inLoop();
        streams.closed(peer);
        for (OutChannel channel : channels) {
            if (channel != null) {
                channel.stream.change(() -> {
                    if (!channel.detached) {
                        channel.stream.places.departures.lost(channel, reason);
                    }
                });
            }
        }
        requests.values().forEach(request -> leave(request, "lost subscriber " + peer.who() + ": " + reason, false));
        for (OutChannel channel : channels) {
            if (channel != null && !streams.requests.stands(channel.request)) {
                channel.stream.unseenBy.remove(channel.request); // nobody will come back to hear what it missed
            }
        }
        List.copyOf(adverts.values()).forEach(dialled -> dialled.connectionLost(peer.who(), reason));
        streams.memory.changed.raise();
    }

    /** Opens a channel of a stream, or says why not. */
    void open(PublishedStream stream, StandingRequest request) {
        int id = idsInUse.nextClearBit(0);
        if (id >= Messages.CHANNEL_LIMIT) {
            peer.violated(new ProtocolException(
                    "it asked for more than " + Messages.CHANNEL_LIMIT + " channels on one connection"));
            return;
        }
        // Joining frees nothing and sets its own limits, so it takes no review, whose cost grows with the subscribers.
        Runnable join = () -> {
            try {
                if (channelCounts.getOrDefault(stream, 0) >= CHANNELS_PER_STREAM) {
                    throw new FormatException(
                            "one peer may have at most " + CHANNELS_PER_STREAM + " subscriptions to it");
                }
                OutChannel channel = stream.places.join(peer, id, request);
                idsInUse.set(id);
                channelCounts.merge(stream, 1, Integer::sum);
                if (id == channels.size()) {
                    channels.add(null);
                }
                channels.set(id, channel);
                stream.unseenBy.add(request);
            } catch (FormatException e) {
                String reason = String.valueOf(e.getMessage());
                peer.writer().send(0, new Messages.Refuse(request.id, stream.name, reason));
                stream.places.refused(peer, Text.printable(reason), request.dialled);
            }
        };
        stream.change(join, false);
        stream.changed.raise();
    }

    private void control(Frame frame, PublishedStream stream, OutChannel channel) {
        int type = frame.type();
        if (type == FrameType.ACCEPT || type == FrameType.CLOSE) {
            stream.unseenBy.remove(channel.request);
        }
        if (type == FrameType.CLOSE) {
            Messages.Close close = Messages.Close.read(frame.attributes());
            channel.sendEnd(FrameType.LEFT, 0);
            channels.set(channel.id, null);
            idsInUse.clear(channel.id);
            channelCounts.computeIfPresent(stream, (unused, count) -> count > 1 ? count - 1 : null);
            if (!channel.detached) {
                stream.places.departures.closed(channel, close);
            }
        } else if (!channel.detached) {
            switch (type) {
                case FrameType.ACK -> {
                    channel.acknowledge(
                            frame.number(0), frame.number(1), frame.number(2), frame.number(3), frame.number(4));
                    stream.places.pump(channel.place);
                }
                case FrameType.RETURNED -> {
                    channel.takeBack(frame.number(0));
                    stream.places.pump(channel.place);
                }
                case FrameType.PAUSED -> channel.recall();
                case FrameType.ACCEPT -> stream.places.accepted(channel);
                case FrameType.FAILED -> failed(stream, channel, Messages.Failed.read(frame.attributes()));
                default -> channel.endReceived = channel.endSent;
            }
        }
    }

    private static void failed(PublishedStream stream, OutChannel channel, Messages.Failed failed) {
        TidegateException failure = failed.cause()
                .exception("event " + failed.sequence() + " of stream " + stream.name + " failed at " + channel.who()
                        + ": " + failed.reason());
        channel.place.cursor.account.failed++;
        if (channel.terms.isLossless()) {
            stream.failures.add(failed.sequence(), failure, failed.cause() == Messages.Cause.OTHER);
        } else {
            stream.failures.log(failure);
        }
    }

    private void resume(Messages.Resume resume) {
        resumes.put(resume.publisher(), resume);
        if (resumes.size() + keptResumes > Messages.CHANNEL_LIMIT) {
            throw new ProtocolException("it resumes more than " + Messages.CHANNEL_LIMIT + " streams at once");
        }
    }

    private void subscribe(Messages.Subscribe message) {
        DialledSubscriber dialled = adverts.get(message.advert());
        var request = new StandingRequest(message, this, dialled);
        request.resumes.putAll(resumes);
        resumes = new HashMap<>();
        String hint = "";
        String missed = "";
        if (message.advert() == 0 || dialled != null) {
            keep(request);
        }
        if (dialled != null) {
            open(dialled.stream, request);
        } else if (message.advert() == 0) {
            missed = succeed(streams.requests.add(request), request);
            List<PublishedStream> found = streams.matching(request.pattern);
            found.forEach(stream -> open(stream, request));
            hint = found.isEmpty() ? streams.hint() : "";
        }
        request.keptResumes = requests.get(request.id) == request ? request.resumes.size() : 0;
        keptResumes += request.keptResumes;
        peer.writer().send(0, new Messages.Subscribed(request.id, hint, missed, request.unseenEnds));
    }

    private void keep(StandingRequest request) {
        if (requests.size() >= Messages.CHANNEL_LIMIT || requests.putIfAbsent(request.id, request) != null) {
            throw new ProtocolException("its subscription " + request.id + " is a repeat, or one too many");
        }
        whereCharacters += request.options.where().length();
        if (whereCharacters > WHERE_CHARACTERS) {
            throw new ProtocolException("its where expressions have over " + WHERE_CHARACTERS + " characters in all");
        }
    }

    /** Tells a namesake that its request is over, and returns what its successor has missed. */
    private static String succeed(@Nullable StandingRequest former, StandingRequest request) {
        if (former == null) {
            return "";
        } else if (former.owner != null && former.options.identity() != request.options.identity()) {
            former.owner.peer.writer().sendNumber(FrameType.SUPERSEDED, 0, former.id);
        }
        return request.succeed(former);
    }

    private void unsubscribe(long id, boolean keeps) {
        StandingRequest request = requests.remove(id);
        if (request == null) {
            return;
        }
        whereCharacters -= request.options.where().length();
        keptResumes -= request.keptResumes;
        request.kept = keeps;
        if (keeps) {
            leave(request, "subscriber " + peer.who() + " closed its subscription to " + request.pattern, true);
        } else {
            streams.requests.remove(request);
        }
    }

    private void leave(StandingRequest request, String why, boolean closed) {
        if (request.dialled == null) {
            Deadline deadline = streams.host.loop().deadline(DeliveryTerms.hold(request.options, streams.settings));
            streams.requests.leave(
                    request, new Place.Vacancy(new PeerLostException(why), peer.peer(), deadline, closed));
        }
    }

    private void list(long id) {
        for (PublishedStream stream : streams.current()) {
            WireFormat format = stream.latestFormat;
            if (format != null) {
                peer.writer().describe(format);
            }
            peer.writer()
                    .send(
                            0,
                            new Messages.Listed(
                                    id,
                                    stream.name,
                                    format == null ? 0 : format.id,
                                    stream.origin(),
                                    stream.store != null,
                                    stream.store == null ? 0 : stream.store.firstKept(),
                                    stream.lastVisible()));
        }
        peer.writer().sendNumber(FrameType.LISTED, 0, id);
    }
}
