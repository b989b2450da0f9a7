package io.tidegate.datagram;

import io.tidegate.datagram.protocol.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;

/** Opens UDP sockets, and tells what is known of the way to a peer. Thread-safe. */
final class Endpoints {
    /** Larger datagrams are no faster, and are so few that the cipher stays uncompiled for many seconds. */
    static final int LARGEST_DATAGRAM = 16 << 10;

    /** Every IPv6 path carries this, and nearly every other. */
    static final int SAFE_MTU = 1280;

    static final int ETHERNET_MTU = 1500;

    private Endpoints() {}

    /** Returns the host of a connection's own address. A peer on a Unix socket is on this host. */
    static InetAddress hostOf(String address) throws IOException {
        int colon = address.lastIndexOf(':');
        return address.startsWith("unix:") || colon <= 0
                ? InetAddress.getLoopbackAddress()
                : InetAddress.getByName(address.substring(0, colon));
    }

    /** Returns a peer's address from its bytes. One that is link-local is on the link of this end's. */
    static InetAddress peer(byte[] address, InetAddress own) throws IOException {
        InetAddress peer = InetAddress.getByAddress(address);
        return peer instanceof Inet6Address && peer.isLinkLocalAddress() && own instanceof Inet6Address scoped
                ? Inet6Address.getByAddress(null, address, scoped.getScopeId())
                : peer;
    }

    static DatagramChannel bind(InetSocketAddress address, boolean shared) throws IOException {
        DatagramChannel channel = DatagramChannel.open(
                address.getAddress() instanceof Inet4Address
                        ? StandardProtocolFamily.INET
                        : StandardProtocolFamily.INET6);
        try {
            channel.setOption(StandardSocketOptions.SO_RCVBUF, Session.SPAN);
            channel.setOption(StandardSocketOptions.SO_SNDBUF, Session.SPAN);
            channel.setOption(StandardSocketOptions.SO_REUSEADDR, shared);
            channel.bind(address).configureBlocking(false);
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }

    static void close(DatagramChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the interface that has an address, or else the network of it, as loopback has all of 127.0.0.0/8. */
    static NetworkInterface interfaceOf(InetAddress own) throws IOException {
        NetworkInterface found =
                NetworkInterface.getByInetAddress(own.isLoopbackAddress() ? InetAddress.getLoopbackAddress() : own);
        if (found == null) {
            throw new IOException("no interface has the address " + own.getHostAddress());
        }
        return found;
    }

    /** Returns the most that is worth trying. Beyond a router, the system would cut larger datagrams up and hide that from a probe. */
    static int likelyMtu(InetAddress own, InetAddress peer) throws IOException {
        NetworkInterface link = interfaceOf(own);
        boolean neighbour = link.getInterfaceAddresses().stream().anyMatch(network -> holds(network, peer));
        return neighbour ? link.getMTU() : Math.min(link.getMTU(), ETHERNET_MTU);
    }

    /** Returns the size of the datagram that fills a packet. */
    static int datagramSize(int mtu, InetAddress own) {
        return Math.min(LARGEST_DATAGRAM, mtu - (own instanceof Inet4Address ? 28 : 48));
    }

    private static boolean holds(InterfaceAddress network, InetAddress peer) {
        byte[] own = network.getAddress().getAddress();
        int hostBits = Byte.SIZE * own.length - network.getNetworkPrefixLength();
        return own.length == peer.getAddress().length
                && new BigInteger(1, own)
                                .xor(new BigInteger(1, peer.getAddress()))
                                .bitLength()
                        <= hostBits;
    }
}
