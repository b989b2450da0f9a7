package io.tidegate.fabric.libfabric;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Traits;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Move;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one end's offer, and checks, attaches to and probes the other's. One thread at a time uses it. */
final class OfiSetup implements LaneSetup {
    private static final int DEFAULT_PIGGYBACK = 32 << 10;
    private static final int LARGEST_PIGGYBACK = 8 << 20;

    /** A proof that is abandoned sooner than this says nothing of the endpoint. */
    static final long TELLING_SILENCE = TimeUnit.SECONDS.toNanos(1);

    private static final Key<String> ADDRESS = Key.text("address");
    private static final Key<String> PROVIDER = Key.text("provider");
    private static final Key<String> VERSION = Key.text("version");
    private static final Key<Long> PROTOCOL = Key.integer("protocol", Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Key<Long> FORMAT = Key.integer("address-format", Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Key<Long> LANE = Key.integer("lane", 0, Integer.MAX_VALUE);
    private static final Key<Long> MESSAGE = Key.integer("message", FabricPort.SMALLEST_MESSAGE, Integer.MAX_VALUE);
    private static final Key<Boolean> DOORBELL = Key.bool("doorbell");
    private static final Key<Boolean> CARD_READS = Key.bool("card-reads");
    private static final Key<Boolean> READS = Key.bool("reads").withDefault(true);
    private static final Key<Boolean> WRITES = Key.bool("writes").withDefault(false);
    private static final Key<Boolean> SHORT_OF_MEMORY = Key.bool("short-of-memory");
    private static final Key<String> NETWORK = Key.text("network");
    private static final Key<Long> GUARD_ADDRESS = Key.integer("guard-address", Long.MIN_VALUE, Long.MAX_VALUE);
    private static final Key<Long> GUARD_KEY = Key.integer("guard-key", Long.MIN_VALUE, Long.MAX_VALUE);
    private static final Key<Long> GUARD_VALUE = Key.integer("guard-value", Long.MIN_VALUE, Long.MAX_VALUE);
    private static final Key<Duration> PEER_TIMEOUT = Key.duration("peer-timeout");

    private final FabricPort port;
    private final Traits traits;
    private final Terms terms;
    private final long sendTag;
    private final int piggybackLimit;
    private final long patience;
    private final Guards.Word word;
    private final Guard guard;
    private final LaneDemultiplexer.Entry entry;
    private @Nullable LaneRoute route;
    private @Nullable LaneOperations operations;
    private @Nullable Probe probe;
    private long attachedAt;
    private long messagesBefore;

    /** Whether to give the usual advice if the proof fails: once, and only if locked memory is not the likelier cause. */
    private boolean suspectsCabling;

    OfiSetup(FabricPort port, Terms terms) throws UnavailableException {
        this.port = port;
        this.terms = terms;
        traits = port.endpoint().traits();
        piggybackLimit = terms.piggybackLimit().orElse(DEFAULT_PIGGYBACK);
        if (piggybackLimit > LARGEST_PIGGYBACK) {
            throw new UnavailableException("piggyback-limit is " + piggybackLimit + " bytes, and libfabric providers"
                    + " carry at most " + LARGEST_PIGGYBACK + " inline");
        }
        // Longer than peer-timeout, so that a peer that is merely paused is judged by its lifeline.
        long timeout = terms.settings()
                .find(PEER_TIMEOUT)
                .orElse(Duration.ofSeconds(10))
                .toNanos();
        patience = 3 * Math.min(timeout, Long.MAX_VALUE / 3);
        sendTag = MessageHeader.tag(terms.secret(), terms.dialler());
        var assembler =
                new FrameAssembler(MessageHeader.tag(terms.secret(), !terms.dialler()), Frames.longest(piggybackLimit));
        word = port.newGuard();
        guard = word.guard();
        entry = port.demultiplexer().add(assembler, patience);
    }

    @Override
    public AttrList offer() {
        return Move.offer(AttrList.empty(), terms.settings())
                .with(READS, traits.reads())
                .with(WRITES, traits.writes())
                .with(ADDRESS, Base64.getEncoder().encodeToString(port.name()))
                .with(PROVIDER, traits.provider())
                .with(VERSION, version())
                .with(PROTOCOL, (long) traits.protocol())
                .with(FORMAT, (long) traits.addressFormat())
                .with(LANE, (long) entry.index())
                .with(MESSAGE, (long) port.messageBytes())
                .with(DOORBELL, port.endpoint().descriptor().isEmpty())
                .with(CARD_READS, port.cardServesReads())
                .with(SHORT_OF_MEMORY, !port.memoryRemark().isEmpty())
                .with(NETWORK, port.network())
                .with(GUARD_ADDRESS, guard.address())
                .with(GUARD_KEY, guard.key())
                .with(GUARD_VALUE, guard.value());
    }

    @Override
    public void attach(AttrList offer) throws UnavailableException {
        try {
            checkProtocol(offer);
            byte[] name = Base64.getDecoder().decode(offer.get(ADDRESS));
            checkAddress(name, offer.get(FORMAT));
            var peers = new Guard(offer.get(GUARD_ADDRESS), offer.get(GUARD_KEY), offer.get(GUARD_VALUE));
            checkNetwork(offer.get(NETWORK));
            suspectsCabling = terms.dialler()
                    && !offer.get(SHORT_OF_MEMORY)
                    && port.memoryRemark().isEmpty();
            checkPast(offer.get(ADDRESS));
            attachedAt = System.nanoTime();
            messagesBefore = port.demultiplexer().messages();
            List<Move> possible = Stream.of(Move.values())
                    .filter(move -> move == Move.READ
                            ? traits.reads() && offer.get(READS)
                            : traits.writes() && offer.get(WRITES))
                    .toList();
            LaneOperations connected = connect(name, offer, Move.agree(terms.settings(), offer, possible));
            probe = new Probe(connected, entry, terms.dialler(), possible.contains(Move.READ) ? peers : Guard.NONE);
        } catch (IllegalArgumentException e) {
            throw new UnavailableException("the peer's libfabric offer is malformed: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new UnavailableException(port.label() + " cannot reach the peer: " + e.getMessage(), e);
        }
    }

    private void checkProtocol(AttrList offer) throws UnavailableException {
        // The layout of shm's regions changes between versions, under one protocol number.
        if (offer.get(PROTOCOL) != traits.protocol()
                || (port.isShm() && !offer.get(VERSION).equals(version()))) {
            throw new UnavailableException("this end has " + traits.provider() + " of libfabric " + version()
                    + " and the peer has " + offer.get(PROVIDER) + " of libfabric " + offer.get(VERSION)
                    + ", which cannot talk to each other; use one version at both ends");
        }
    }

    private void checkAddress(byte[] name, long format) throws UnavailableException {
        boolean fits = traits.textAddresses()
                ? name.length > 0 && name.length <= Endpoint.NAME_LIMIT
                : name.length == port.name().length;
        if (format != traits.addressFormat() || !fits) {
            throw new UnavailableException("the peer's " + traits.provider() + " address has format " + format
                    + " and " + name.length + " bytes, and this end's has format " + traits.addressFormat() + " and "
                    + port.name().length);
        }
        if (port.isShm() && !ShmFiles.isNeighbour(new String(name, StandardCharsets.US_ASCII))) {
            throw new UnavailableException("shm needs a peer of the same user that shares this process's /dev/shm"
                    + " and process ids, and this peer does not");
        }
    }

    private void checkNetwork(String peers) throws UnavailableException {
        if (!peers.isEmpty() && !port.network().isEmpty() && !peers.equals(port.network())) {
            throw new UnavailableException("this end is on " + port.network() + " and the peer on " + peers + "; "
                    + port.profile().advice());
        }
    }

    private void checkPast(String address) throws UnavailableException {
        Optional<String> failure = port.failedPeers().repeated(address, System.nanoTime());
        if (failure.isPresent() && terms.hasFallback()) {
            throw new UnavailableException("it has failed twice with this peer, lately with: " + failure.get());
        }
    }

    private LaneOperations connect(byte[] name, AttrList offer, Move move) throws IOException {
        int lane = offer.get(LANE).intValue();
        int messageBytes = (int) Math.min(offer.get(MESSAGE), port.messageBytes()) & -Long.BYTES;
        boolean doorbell = offer.get(DOORBELL);
        boolean cardReads = offer.get(CARD_READS) && port.cardServesReads();
        port.enterOpen();
        try {
            long peer = port.addresses().acquire(port.isShm() ? ShmFiles.asAnotherProcess(name) : name);
            route = new LaneRoute(
                    offer.get(ADDRESS), peer, lane, sendTag, messageBytes, doorbell, cardReads, patience, move);
            try {
                operations = new LaneOperations(port, route, word);
            } catch (FabricException e) {
                port.addresses().release(peer);
                throw e;
            }
            port.registrations().trim();
            return operations;
        } finally {
            port.lock().leave();
        }
    }

    @Override
    public Optional<String> awaited() throws UnavailableException {
        // No doorbell can be rung yet, so each check stands in for one.
        port.wakeLoop();
        try {
            return Objects.requireNonNull(probe).awaited().map(this::explain);
        } catch (UnavailableException e) {
            throw new UnavailableException(e.getMessage() + port.memoryRemark(), e);
        }
    }

    private String explain(String awaited) {
        return awaited + " over " + traits.device() + port.lastStrayError() + port.memoryRemark()
                + (suspectsCabling ? " (" + port.profile().advice() + ")" : "");
    }

    private String version() {
        return port.endpoint().library().version();
    }

    @Override
    public Lane start(LaneHost host) {
        var lane = new OfiLane(
                port, entry, Objects.requireNonNull(operations), Objects.requireNonNull(route), host, piggybackLimit);
        Objects.requireNonNull(probe).end();
        lane.start();
        port.wakeLoop();
        return lane;
    }

    @Override
    public void abandon() {
        entry.close();
        if (probe != null) {
            probe.end();
        }
        if (operations != null) {
            operations.close(0);
            if (foundPortDeaf()) {
                port.replaceDeaf();
            }
            return;
        }
        port.lock().enter();
        try {
            word.revoke();
        } finally {
            port.lock().leave();
        }
    }

    /** Started lanes may merely be quiet, and have heartbeats to judge by. */
    private boolean foundPortDeaf() {
        return System.nanoTime() - attachedAt >= TELLING_SILENCE
                && port.demultiplexer().messages() == messagesBefore
                && !port.demultiplexer().anyStarted();
    }
}
