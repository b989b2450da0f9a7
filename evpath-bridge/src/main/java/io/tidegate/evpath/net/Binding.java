package io.tidegate.evpath.net;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.wire.Contacts;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Where a listener binds, and what it tells senders to dial. EVPath knows only IPv4. */
final class Binding {
    private static final Pattern ADDRESS = Pattern.compile("([^:\\[\\]]+):(\\d{1,5})(?:-(\\d{1,5}))?");
    private static final Pattern ADVERTISED = Pattern.compile("([^:\\[\\]]+)(?::(\\d{1,5}))?");
    private static final int BACKLOG = 1024;

    private Binding() {}

    static void bind(ServerSocketChannel channel, String address) throws IOException {
        Matcher parts = ADDRESS.matcher(address);
        int first = parts.matches() ? Integer.parseInt(parts.group(2)) : 1;
        int last = !parts.matches() ? 0 : parts.group(3) == null ? first : Integer.parseInt(parts.group(3));
        if (last < first || last > 0xffff) {
            throw new AttrException("bad address '" + address
                    + "': expected HOST:PORT or INTERFACE:PORT, as EVPath has neither IPv6 nor Unix sockets");
        }
        InetAddress host = resolve(parts.group(1));
        for (int port = first; !channel.socket().isBound(); port++) {
            try {
                channel.bind(new InetSocketAddress(host, port), BACKLOG);
            } catch (BindException taken) {
                if (port == last) {
                    throw taken;
                }
            }
        }
        if (!host.isLoopbackAddress()) {
            Server.LOG.warn("EVPath has no authentication: whoever can reach {} can send events", address);
        }
    }

    static AttrList contact(InetSocketAddress bound, Optional<String> advertise) throws IOException {
        InetAddress host = bound.getAddress();
        long port = bound.getPort();
        if (advertise.isPresent()) {
            Matcher parts = ADVERTISED.matcher(advertise.get());
            if (!parts.matches()) {
                throw new AttrException("bad attribute advertise=" + advertise.get() + ": expected HOST or HOST:PORT");
            }
            host = resolve(parts.group(1));
            port = parts.group(2) == null ? port : Long.parseLong(parts.group(2));
        } else if (host.isAnyLocalAddress()) {
            host = firstOutward();
        }
        return AttrList.empty().with(Contacts.PORT, port).with(Contacts.ADDRESS, (long)
                ByteBuffer.wrap(host.getAddress()).getInt());
    }

    private static InetAddress resolve(String name) throws IOException {
        NetworkInterface card = NetworkInterface.getByName(name);
        try {
            return (card != null
                            ? card.inetAddresses()
                            : Stream.of(InetAddress.getAllByName(name.equals("*") ? "0.0.0.0" : name)))
                    .filter(Inet4Address.class::isInstance)
                    .findFirst()
                    .orElseThrow(() -> new AttrException("'" + name + "' has no IPv4 address, which EVPath needs"));
        } catch (UnknownHostException e) {
            List<String> cards = NetworkInterface.networkInterfaces()
                    .map(NetworkInterface::getName)
                    .sorted()
                    .toList();
            throw new AttrException("'" + name + "' is neither a host nor one of the interfaces " + cards);
        }
    }

    private static InetAddress firstOutward() throws IOException {
        for (NetworkInterface card : NetworkInterface.networkInterfaces()
                .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
                .toList()) {
            if (card.isUp() && !card.isLoopback() && card.inetAddresses().anyMatch(Inet4Address.class::isInstance)) {
                return resolve(card.getName());
            }
        }
        return resolve("127.0.0.1");
    }
}
