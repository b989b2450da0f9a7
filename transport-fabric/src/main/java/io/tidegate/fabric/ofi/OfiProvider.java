package io.tidegate.fabric.ofi;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * One libfabric provider in one manager. It has a {@link Port} for each device on which it meets peers, opened when the
 * first lane needs it. Opening and closing hold this object's lock.
 */
final class OfiProvider implements Provider {
    private static final String LOOPBACK = "127.0.0.1";

    private final PortOpener opener;
    private final AttrList settings;
    private final Map<Device, Port> byDevice = new HashMap<>();

    /** Spares later lanes the search, which on shm would also want room for a second endpoint. */
    private final Map<Wish, Port> byWish = new HashMap<>();

    private volatile Port[] ports = {};
    private boolean closed;
    private boolean warned;

    private record Wish(String host, String device) {}

    OfiProvider(PortOpener opener, AttrList settings) {
        this.opener = opener;
        this.settings = settings;
    }

    /** The port is not kept: connections may want another device, and too little memory may be lockable for two. */
    @Override
    public synchronized void check() throws UnavailableException {
        if (Stream.of(ports).anyMatch(Port::isOpen)) {
            return;
        }
        try (PortOpener.Search search = opener.search(LOOPBACK, deviceIn(settings))) {
            Map<String, UnavailableException> failures = new LinkedHashMap<>();
            for (Device device : search.devices()) {
                try {
                    if (!failures.containsKey(device.name())) {
                        search.open(device).close("it was only being checked");
                        return;
                    }
                } catch (UnavailableException e) {
                    failures.put(device.name(), e);
                }
            }
            throw failures.values().iterator().next();
        }
    }

    @Override
    public LaneSetup prepare(Terms terms) throws UnavailableException {
        return new OfiSetup(port(hostOf(terms.localAddress()), deviceIn(terms.settings()), terms.hasFallback()), terms);
    }

    /** Returns the host in a socket's address. A peer on a Unix socket is on this host. */
    static String hostOf(String address) {
        int colon = address.lastIndexOf(':');
        if (address.startsWith("unix:") || colon <= 0) {
            return LOOPBACK;
        }
        return address.substring(0, colon).replace("[", "").replace("]", "");
    }

    /** With {@code warns}, a failure to open is also logged, as the connection will go on without this provider. */
    synchronized Port port(String host, String device, boolean warns) throws UnavailableException {
        if (closed) {
            throw new UnavailableException("the manager is closed");
        }
        var wish = opener.hasDevices() ? new Wish(host, device) : new Wish(LOOPBACK, "");
        Port port = byWish.get(wish);
        if (port == null || !port.isOpen()) {
            port = findOrOpen(wish, warns);
            byWish.put(wish, port);
        }
        return port;
    }

    private Port findOrOpen(Wish wish, boolean warns) throws UnavailableException {
        try (PortOpener.Search search = opener.search(wish.host, wish.device)) {
            Device best = search.devices().get(0);
            Port port = byDevice.get(best);
            if (port == null || !port.isOpen()) {
                port = open(search, best, warns);
                byDevice.put(best, port);
                ports = byDevice.values().toArray(Port[]::new);
            }
            return port;
        }
    }

    /** A card that is there and does not work is rarely what the user expects, named or not. */
    private Port open(PortOpener.Search search, Device device, boolean warns) throws UnavailableException {
        try {
            return search.open(device);
        } catch (UnavailableException e) {
            if (warns && !warned) {
                warned = true;
                LoggerFactory.getLogger(OfiProvider.class)
                        .warn("Connections do without {}: {}", device.name(), e.getMessage());
            }
            throw e;
        }
    }

    private static String deviceIn(AttrList settings) {
        return settings.find(OfiProviders.DEVICE).orElse("");
    }

    @Override
    public boolean poll() {
        boolean worked = false;
        for (Port port : ports) {
            worked |= port.poll(false);
        }
        return worked;
    }

    @Override
    public long prepareToSleep() {
        long limit = Long.MAX_VALUE;
        for (Port port : ports) {
            limit = Math.min(limit, port.prepareToSleep());
        }
        return limit;
    }

    @Override
    public void awake() {
        for (Port port : ports) {
            port.awake();
        }
    }

    @Override
    public boolean reap() {
        boolean worked = false;
        for (Port port : ports) {
            worked |= port.reap();
        }
        return worked;
    }

    @Override
    public synchronized void close() {
        closed = true;
        for (Port port : ports) {
            port.finishSends();
            port.close("the manager is closed");
        }
    }
}
