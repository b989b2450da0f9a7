package io.tidegate.datagram;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.datagram.protocol.Parts;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link while it is negotiated: it makes the keys, and finds the largest datagram that gets through. The listener sends nothing
 * until it has had an authentic datagram. One thread at a time uses it.
 */
final class DatagramSetup implements LinkSetup {
    private static final Key<String> ADDRESS = Key.text("address");
    private static final Key<Long> PORT = Key.integer("port", 1, 0xFFFF);
    private static final Key<Long> BUFFER = Key.integer("buffer", 1, Integer.MAX_VALUE);
    private static final Key<Long> MTU = Key.integer("mtu", 576, Integer.MAX_VALUE);
    private static final Key<String> SALT = Key.text("salt");
    private static final Key<Duration> PEER_TIMEOUT =
            Key.duration("peer-timeout").withDefault(Duration.ofSeconds(10));

    private static final int DEFAULT_PIGGYBACK_LIMIT = 64 << 10;
    /** A size that is not confirmed in so many rounds more than a smaller one is taken to be too large. */
    private static final int ROUNDS = 6;

    private static final int MOST_READS = 64;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final DatagramCarrier carrier;
    private final Terms terms;
    private final InetAddress own;
    private final DatagramChannel channel;
    private final AttrList offer;
    private DatagramLink.@Nullable Route route;
    /** The sizes of datagram to try, the largest first. */
    private List<Integer> sizes = List.of();

    private int heard;
    private int confirmed;
    private int roundsConfirmed;

    private DatagramSetup(DatagramCarrier carrier, Terms terms, InetAddress own, DatagramChannel channel)
            throws IOException {
        this.carrier = carrier;
        this.terms = terms;
        this.own = own;
        this.channel = channel;
        offer = AttrList.empty()
                .with(ADDRESS, HexFormat.of().formatHex(own.getAddress()))
                .with(PORT, (long) ((InetSocketAddress) channel.getLocalAddress()).getPort())
                .with(BUFFER, (long) channel.getOption(StandardSocketOptions.SO_RCVBUF))
                .with(MTU, terms.settings().find(DatagramTransport.MTU).orElse((long)
                        Endpoints.interfaceOf(own).getMTU()))
                .with(SALT, HexFormat.of().formatHex(random(32)));
    }

    static DatagramSetup open(DatagramCarrier carrier, Terms terms) throws UnavailableException {
        DatagramChannel channel = null;
        try {
            InetAddress own = Endpoints.hostOf(terms.localAddress());
            channel = Endpoints.bind(new InetSocketAddress(own, 0), false);
            return new DatagramSetup(carrier, terms, own, channel);
        } catch (IOException | AttrException e) {
            if (channel != null) {
                Endpoints.close(channel);
            }
            throw new UnavailableException(
                    "cannot open a UDP socket beside " + terms.localAddress() + ": " + e.getMessage(), e);
        }
    }

    static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    @Override
    public AttrList offer() {
        return offer;
    }

    @Override
    public void attach(AttrList theirs) throws UnavailableException {
        try {
            InetAddress peer = Endpoints.peer(HexFormat.of().parseHex(theirs.get(ADDRESS)), own);
            if (peer.isLoopbackAddress() && !own.isLoopbackAddress()) {
                throw new IOException("it has only a loopback address, as at the end of a tunnel");
            } else if (terms.dialler()) {
                channel.connect(new InetSocketAddress(peer, theirs.get(PORT).intValue()));
            }
            int mtu = (int) Math.min(offer.get(MTU), theirs.get(MTU));
            int likely =
                    terms.settings().has(DatagramTransport.MTU) ? mtu : Math.min(mtu, Endpoints.likelyMtu(own, peer));
            // A socket must hold enough datagrams for a loss to be noticed.
            int most = (int) Math.min(
                    likely, Math.max(Endpoints.ETHERNET_MTU, Math.min(offer.get(BUFFER), theirs.get(BUFFER)) / 12));
            sizes = Stream.of(most, Endpoints.ETHERNET_MTU, Endpoints.SAFE_MTU)
                    .map(tried -> Endpoints.datagramSize(Math.min(tried, most), own))
                    .distinct()
                    .toList();
            route = routeTo(theirs, Endpoints.datagramSize(mtu, own));
        } catch (IOException | IllegalArgumentException e) {
            throw new UnavailableException("cannot reach the peer's UDP socket: " + e.getMessage(), e);
        }
    }

    /** The salts have crossed the handshake's socket, so they are as secret as that is, even with no key. */
    private DatagramLink.Route routeTo(AttrList theirs, int largest) {
        String salts = terms.dialler() ? offer.get(SALT) + theirs.get(SALT) : theirs.get(SALT) + offer.get(SALT);
        byte[] sends = Sealer.derive(terms.secret(), (terms.dialler() ? "udp dialler " : "udp listener ") + salts);
        byte[] receives = Sealer.derive(terms.secret(), (terms.dialler() ? "udp listener " : "udp dialler ") + salts);
        return new DatagramLink.Route(
                own,
                new DatagramSender(channel, new Sealer(sends), largest),
                new DatagramReceiver(channel, new Sealer(receives), largest),
                theirs.get(BUFFER).intValue());
    }

    @Override
    public Optional<String> awaited() throws UnavailableException {
        DatagramLink.Route way = Objects.requireNonNull(route);
        try {
            readProbes(way.receiver());
        } catch (IOException e) {
            throw new UnavailableException("cannot read the UDP socket: " + e.getMessage(), e);
        }
        for (int size : channel.isConnected() ? sizes : List.<Integer>of()) {
            way.sender().resize(size);
            ByteBuffer probe = way.sender().begin();
            Parts.putProbe(probe, heard);
            probe.position(probe.limit());
            way.sender().send();
        }
        if (confirmed >= sizes.get(0) || (confirmed > 0 && ++roundsConfirmed > ROUNDS)) {
            return Optional.empty();
        }
        return Optional.of((heard == 0 ? "no datagram has come" : "no datagram has got through")
                + way.sender().lastError() + "; check that no firewall or NAT stands between the two ends' UDP ports");
    }

    private void readProbes(DatagramReceiver receiver) throws IOException {
        long number = 0;
        for (int reads = 0; reads < MOST_READS && number != DatagramReceiver.EMPTY; reads++) {
            number = channel.isConnected() ? receiver.next() : receiver.meet();
            if (number >= 0) {
                heard = Math.max(heard, receiver.body.remaining() + Sealer.OVERHEAD);
                int size = Parts.readProbe(receiver.body);
                confirmed = sizes.contains(size) ? Math.max(confirmed, size) : confirmed;
            }
        }
    }

    @Override
    public Link start(LinkHost host) {
        DatagramLink.Route way = Objects.requireNonNull(route);
        way.sender().resize(confirmed);
        Duration patience = terms.settings().get(PEER_TIMEOUT);
        return new DatagramLink(carrier, host, way, terms.piggybackLimit().orElse(DEFAULT_PIGGYBACK_LIMIT), patience);
    }

    @Override
    public void abandon() {
        Endpoints.close(channel);
    }
}
