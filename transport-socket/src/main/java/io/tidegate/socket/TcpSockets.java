package io.tidegate.socket;

import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Listens and dials over TCP. Thread-safe. */
final class TcpSockets {
    private final Hosts hosts;

    /** For a name with several addresses, where the next dial begins: past one that did not answer. */
    private final Map<String, Integer> nextTry = new ConcurrentHashMap<>();

    TcpSockets(Hosts hosts) {
        this.hosts = hosts;
    }

    /** Binds the first of the host's addresses that this machine has. */
    Acceptor listen(String text) throws IOException {
        TcpAddress address = TcpAddress.parse(text);
        for (InetAddress host : hosts.resolve(address.host())) {
            if (isBindable(host)) {
                return listen(host, address, text);
            }
        }
        throw new BindException(
                "'" + address.host() + "' is not an address of this host. " + Hosts.describeInterfaces());
    }

    /** Skips the addresses that refuse at once. One that stays silent is skipped when the caller dials again. */
    Wire dial(String text) throws IOException {
        TcpAddress address = TcpAddress.parse(text);
        if (address.firstPort() == 0 || address.firstPort() != address.lastPort()) {
            throw new IOException("'" + text + "' cannot be dialled: give the one port that the peer listens on");
        }
        List<InetAddress> candidates = hosts.targets(address.host());
        int count = candidates.size();
        int first = nextTry.getOrDefault(text, 0);
        for (int tried = 1; ; tried++) {
            int index = (first + tried - 1) % count;
            if (count > 1) {
                nextTry.put(text, index + 1);
            }
            try {
                return dial(candidates.get(index), address.firstPort(), () -> nextTry.replace(text, index));
            } catch (IOException e) {
                if (tried == count) {
                    throw e;
                }
            }
        }
    }

    boolean isHostOnly(String text) {
        try {
            return Hosts.isLoopback(TcpAddress.parse(text).host());
        } catch (IOException explainedByDial) {
            return false;
        }
    }

    private static Acceptor listen(InetAddress host, TcpAddress address, String text) throws IOException {
        for (int port = address.firstPort(); ; port++) {
            try {
                return bind(host, port);
            } catch (BindException e) {
                if (port == address.lastPort()) {
                    String what = port == address.firstPort() ? "The port of '" : "Every port of '";
                    throw new IOException(
                            what + text + "' is unavailable (" + e.getMessage()
                                    + "). Choose another, or port 0 for any that is free",
                            e);
                }
            }
        }
    }

    private static Acceptor bind(InetAddress host, int port) throws IOException {
        ServerSocketChannel server = ServerSocketChannel.open(familyOf(host));
        try {
            server.setOption(StandardSocketOptions.SO_REUSEADDR, true);
            server.bind(new InetSocketAddress(host, port), SocketAcceptor.BACKLOG);
            return new SocketAcceptor(
                    server, Hosts.dialable(host, server.socket().getLocalPort()), () -> {});
        } catch (IOException | RuntimeException e) {
            server.close();
            throw e;
        }
    }

    private static Wire dial(InetAddress host, int port, Runnable onConnected) throws IOException {
        InetAddress target = host.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : host;
        SocketChannel channel;
        try {
            channel = SocketChannel.open(familyOf(target));
        } catch (UnsupportedOperationException e) {
            throw new IOException("IPv6 is turned off here, so " + target.getHostAddress() + " is out of reach", e);
        }
        return SocketWire.dial(channel, new InetSocketAddress(target, port), onConnected);
    }

    /** Tells a foreign address from a port in use, for which the JDK throws the same exception. */
    private static boolean isBindable(InetAddress host) throws IOException {
        try (SocketChannel probe = SocketChannel.open(familyOf(host))) {
            probe.bind(new InetSocketAddress(host, 0));
            return true;
        } catch (BindException | UnsupportedOperationException e) {
            return false;
        }
    }

    private static ProtocolFamily familyOf(InetAddress host) {
        return host instanceof Inet4Address ? StandardProtocolFamily.INET : StandardProtocolFamily.INET6;
    }
}
