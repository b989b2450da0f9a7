package io.tidegate.internal.channel.receive;

import io.tidegate.Statistics;
import io.tidegate.StreamInfo;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.PeerLink;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A manager's subscriptions. It belongs to the loop. */
public final class SubscribedStreams {
    public final OwnPublications own = new OwnPublications(this);

    final ChannelHost host;
    final AckTimer ackTimer;

    /** The subscriptions that take their stream from whoever dials in. */
    final Set<SubscribedStream> listening = new LinkedHashSet<>();

    private final Set<SubscribedStream> open = new LinkedHashSet<>();
    private final Map<PeerLink, PeerPublishers> peers = new LinkedHashMap<>();

    public SubscribedStreams(ChannelHost host) {
        this.host = host;
        this.ackTimer = new AckTimer(host.loop());
    }

    /** Returns the subscribing side of a new connection. */
    public FrameHandler.Inbound side(PeerLink peer) {
        var side = new PeerPublishers(peer, this);
        peers.put(peer, side);
        return side;
    }

    /** Asks a peer what it publishes. */
    public void list(PeerLink peer, CompletableFuture<List<StreamInfo>> answer) {
        sideOf(peer).listings.ask(answer);
    }

    public List<Statistics.OfSubscription> statistics() {
        return open.stream()
                .map(SubscribedStream::statistics)
                .sorted(Comparator.comparing(Statistics.OfSubscription::stream))
                .toList();
    }

    void add(SubscribedStream subscription, boolean listens) {
        open.add(subscription);
        if (listens) {
            listening.add(subscription);
            peers.values().forEach(side -> side.answerAdverts(subscription));
            own.subscribed(subscription);
        }
    }

    void remove(SubscribedStream subscription) {
        open.remove(subscription);
        listening.remove(subscription);
        own.closed(subscription);
    }

    PeerPublishers sideOf(PeerLink peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    void closed(PeerLink peer) {
        peers.remove(peer);
    }
}
