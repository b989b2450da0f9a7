package io.tidegate.internal.channel.send;

import io.tidegate.Statistics;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.StreamNames;
import io.tidegate.internal.wire.WireFormat;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A manager's publications, and the requests that stand for them. It belongs to the loop. */
public final class PublishedStreams {
    private static final int HINTED = 10;

    final ChannelHost host;
    final SendMemory memory;
    final Disks disks;

    /** The manager's, and the name that the program gave it, if any. */
    final AttrList settings;

    final String name;

    final WireFormat.Own formats = new WireFormat.Own();
    final StandingRequests requests = new StandingRequests();

    /** Whether any stream has ever retained events or had a lossy subscriber. For any thread. */
    volatile boolean mayGiveWay;

    Runnable onSpare = () -> {};

    private final Map<String, PublishedStream> byName = new TreeMap<>();

    /** Includes one that is still draining after another has taken over its name. */
    private final Set<PublishedStream> unreleased = new LinkedHashSet<>();

    private final Map<PeerLink, PeerSubscribers> peers = new LinkedHashMap<>();

    public PublishedStreams(ChannelHost host, SendMemory memory, Disks disks, AttrList settings, String name) {
        this.disks = disks;
        this.name = name;
        this.host = host;
        this.memory = memory;
        this.settings = settings;
    }

    /** Makes a stream that is not published yet, and opens its log. From any thread. */
    public PublishedStream prepare(String name, Class<?> type, AttrList given) {
        return new PublishedStream(this, StreamNames.check(name), type, given);
    }

    /** Publishes a stream. Subscribers that were waiting for it have their channels or places when this returns. */
    public void publish(PublishedStream stream) {
        assert host.loop().inLoop();
        PublishedStream old = byName.get(stream.name);
        if (old != null && !old.read(old::isFinished)) {
            throw new IllegalStateException("this manager already publishes stream " + stream.name);
        } else if (old != null) {
            reportUnseen(old);
        }
        byName.put(stream.name, stream);
        unreleased.add(stream);
        if (stream.store != null) {
            stream.store.writing.start();
        }
        List<StandingRequest> standing = requests.matching(stream.name);
        for (StandingRequest request : standing) {
            if (request.owner != null) {
                request.owner.open(stream, request);
            }
        }
        for (StandingRequest request : standing) {
            if (request.absence != null) {
                stream.unseenBy.add(request);
                reserve(stream, request, request.absence);
            }
        }
    }

    /** Returns the publishing side of a new connection. */
    public FrameHandler.Outbound side(PeerLink peer) {
        var side = new PeerSubscribers(peer, this);
        peers.put(peer, side);
        return side;
    }

    /** Returns whether {@link #giveWay} could free anything. From any thread. */
    public boolean mayGiveWay() {
        return mayGiveWay;
    }

    /** Makes room for a block, if giving up retained events and those of lossy subscribers can. */
    public void giveWay(BlockPool pool, long length) {
        assert host.loop().inLoop();
        if (mayGiveWay) {
            SpareEvents.free(unreleased, pool, length);
        }
    }

    /** Has an action run in the loop whenever more may have become able to give way. Before the loop starts. */
    public void whenSpare(Runnable action) {
        onSpare = action;
    }

    public List<Statistics.OfPublication> statistics() {
        return unreleased.stream()
                .map(stream -> stream.status.statistics())
                .sorted(Comparator.comparing(Statistics.OfPublication::stream))
                .toList();
    }

    /** Names a subscriber that is waiting for a stream that nobody publishes here, or returns nothing. */
    public Optional<String> unmatchedRequest() {
        return peers.values().stream()
                .flatMap(
                        side -> side
                                .unmatched()
                                .map(name -> side.peer.who() + " is waiting for '" + Text.printable(name) + "'")
                                .stream())
                .findFirst();
    }

    PeerSubscribers sideOf(PeerLink peer) {
        return Objects.requireNonNull(peers.get(peer));
    }

    void closed(PeerLink peer) {
        peers.remove(peer);
    }

    Collection<PublishedStream> current() {
        return byName.values();
    }

    public boolean publishes(String pattern) {
        return !matching(pattern).isEmpty();
    }

    List<PublishedStream> matching(String pattern) {
        if (StreamNames.isPattern(pattern)) {
            return current().stream()
                    .filter(stream -> StreamNames.matches(pattern, stream.name))
                    .toList();
        }
        return Stream.ofNullable(byName.get(pattern)).toList();
    }

    /** Tells a subscriber that may have misspelt its stream what there is. */
    String hint() {
        String names = byName.keySet().stream().limit(HINTED).collect(Collectors.joining(", "));
        return byName.isEmpty()
                ? "it publishes nothing yet"
                : "it publishes " + names + (byName.size() > HINTED ? " and more" : "");
    }

    boolean isReleased(PublishedStream stream) {
        return !unreleased.contains(stream);
    }

    void forget(PublishedStream stream) {
        byName.remove(stream.name, stream);
        unreleased.remove(stream);
        reportUnseen(stream);
    }

    /** One that closed is owed only what it asked for itself. */
    private static void reserve(PublishedStream stream, StandingRequest request, Place.Vacancy absence) {
        Deadline deadline = absence.deadline().withTimeout(DeliveryTerms.hold(request.options, stream.settings));
        if (deadline.remaining() > 0
                && (!absence.closed()
                        || request.options.asksAtLeastOnce()
                        || !request.options.name().isEmpty())) {
            var vacancy = new Place.Vacancy(absence.why(), absence.peer(), deadline, absence.closed());
            stream.change(() -> stream.places.reserve(request.options, request.peer, request.who, vacancy));
        }
    }

    private static void reportUnseen(PublishedStream stream) {
        boolean ended = stream.read(() -> stream.ended);
        // A log that is not ended goes on with its next publication.
        if (ended || stream.store == null) {
            stream.unseenBy.forEach(request -> request.missed(stream.name, stream.log.endIndex(), ended));
        }
        stream.unseenBy.clear();
    }
}
