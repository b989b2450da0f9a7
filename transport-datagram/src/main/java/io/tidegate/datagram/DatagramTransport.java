package io.tidegate.datagram;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.Key;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Carries events in UDP datagrams, reliably and in order. It is used only where it is named. Thread-safe. */
public final class DatagramTransport implements Transport {
    static final String NAME = "udp";
    static final Key<Long> MTU = Key.integer("udp.mtu", 576, 65_536);
    static final Key<String> MULTICAST = Key.of("multicast", text -> {
        group(text);
        return text;
    });

    /** Only addresses in digits, so that no name is looked up. */
    private static final Pattern GROUP = Pattern.compile("(\\d{1,3}(?:\\.\\d{1,3}){3}|\\[[\\p{XDigit}:]+]):(\\d{1,5})");

    /** For {@link java.util.ServiceLoader}. */
    public DatagramTransport() {}

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public int priority() {
        return -100;
    }

    @Override
    public List<Key<?>> keys() {
        return List.of(MTU, MULTICAST);
    }

    @Override
    public Carrier open(CarrierHost host) {
        return new DatagramCarrier(host);
    }

    static InetSocketAddress group(String text) {
        Matcher parts = GROUP.matcher(text);
        boolean inRange = parts.matches()
                && Pattern.compile("\\.")
                        .splitAsStream(parts.group(1))
                        .allMatch(part -> part.startsWith("[") || Integer.parseInt(part) < 256);
        try {
            InetAddress address = inRange ? InetAddress.getByName(parts.group(1)) : null;
            int port = inRange ? Integer.parseInt(parts.group(2)) : 0;
            if (address != null && address.isMulticastAddress() && port > 0 && port <= 0xFFFF) {
                return new InetSocketAddress(address, port);
            }
        } catch (UnknownHostException e) {
            throw new AttrException("'" + parts.group(1) + "' is no IPv6 address");
        }
        throw new AttrException("expected a multicast group and a port, as in 239.1.2.3:7500");
    }
}
