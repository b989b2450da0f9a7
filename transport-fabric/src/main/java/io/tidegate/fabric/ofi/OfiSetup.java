package io.tidegate.fabric.ofi;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.ffi.Endpoint;
import io.tidegate.fabric.ffi.FabricException;
import io.tidegate.fabric.ffi.Traits;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes one end's offer, and checks and attaches to the other's. One thread at a time uses it. */
final class OfiSetup implements LaneSetup {
    private static final int DEFAULT_PIGGYBACK = 32 << 10;
    private static final int LARGEST_PIGGYBACK = 8 << 20;

    private static final Key<String> ADDRESS = Key.text("address");
    private static final Key<String> PROVIDER = Key.text("provider");
    private static final Key<String> VERSION = Key.text("version");
    private static final Key<Long> PROTOCOL = Key.integer("protocol", Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Key<Long> FORMAT = Key.integer("address-format", Integer.MIN_VALUE, Integer.MAX_VALUE);
    private static final Key<Long> LANE = Key.integer("lane", 0, Integer.MAX_VALUE);
    private static final Key<Long> MESSAGE = Key.integer("message", Port.SMALLEST_MESSAGE, Integer.MAX_VALUE);
    private static final Key<Boolean> DOORBELL = Key.bool("doorbell");
    private static final Key<Duration> PEER_TIMEOUT = Key.duration("peer-timeout");

    private final Port port;
    private final Traits traits;
    private final long sendTag;
    private final int piggybackLimit;
    private final long patience;
    private final Switchboard.Line line;
    private @Nullable Route route;
    private @Nullable Traffic traffic;

    OfiSetup(Port port, Terms terms) throws UnavailableException {
        this.port = port;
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
        sendTag = Envelope.tag(terms.secret(), terms.dialler());
        var inbox = new Inbox(Envelope.tag(terms.secret(), !terms.dialler()), Frames.longest(piggybackLimit));
        line = port.switchboard().add(inbox, patience);
    }

    @Override
    public AttrList offer() {
        return AttrList.empty()
                .with(ADDRESS, Base64.getEncoder().encodeToString(port.name()))
                .with(PROVIDER, traits.provider())
                .with(VERSION, version())
                .with(PROTOCOL, (long) traits.protocol())
                .with(FORMAT, (long) traits.addressFormat())
                .with(LANE, (long) line.index())
                .with(MESSAGE, (long) port.messageBytes())
                .with(DOORBELL, port.endpoint().descriptor().isEmpty());
    }

    @Override
    public void attach(AttrList offer) throws UnavailableException {
        try {
            checkProtocol(offer);
            byte[] name = Base64.getDecoder().decode(offer.get(ADDRESS));
            checkAddress(name, offer.get(FORMAT));
            int messageBytes = (int) Math.min(offer.get(MESSAGE), port.messageBytes()) & -Long.BYTES;
            connect(name, offer.get(LANE).intValue(), messageBytes, offer.get(DOORBELL));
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

    private void connect(byte[] name, int lane, int messageBytes, boolean doorbell) throws IOException {
        port.enterOpen();
        try {
            long peer = port.addresses().acquire(name);
            route = new Route(peer, lane, sendTag, messageBytes, doorbell);
            try {
                traffic = new Traffic(port, route, patience);
            } catch (FabricException e) {
                port.addresses().release(peer);
                throw e;
            }
        } finally {
            port.gate().leave();
        }
    }

    private String version() {
        return port.endpoint().library().version();
    }

    @Override
    public Lane start(LaneHost host) {
        var lane = new OfiLane(
                port, line, Objects.requireNonNull(traffic), Objects.requireNonNull(route), host, piggybackLimit);
        port.wakeLoop();
        return lane;
    }

    @Override
    public void abandon() {
        line.close();
        if (traffic != null) {
            traffic.close(0);
        }
    }
}
