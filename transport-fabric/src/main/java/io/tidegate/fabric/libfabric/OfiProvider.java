package io.tidegate.fabric.libfabric;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * One libfabric provider in one manager. It has a {@link FabricPort} for each device on which it meets peers, opened when the
 * first lane needs it. Opening and closing hold this object's lock.
 */
final class OfiProvider implements Provider {
    private static final long FAILURE_MEMORY = TimeUnit.MINUTES.toNanos(1);
    private static final String LOOPBACK = "127.0.0.1";

    private final PortOpener opener;
    private final AttrList settings;
    private final Map<Device, FabricPort> byDevice = new HashMap<>();

    /** Spares later lanes the search, which on shm would also want room for a second endpoint. */
    private final Map<Wish, FabricPort> byWish = new HashMap<>();

    /** Why a card did not open. Many diallers must not each wait for the same failure, one after another. */
    private final Map<String, Failure> failures = new HashMap<>();

    private volatile FabricPort[] ports = {};
    private boolean closed;

    private record Failure(UnavailableException cause, long at) {}

    private record Wish(String host, String device) {}

    OfiProvider(PortOpener opener, AttrList settings) {
        this.opener = opener;
        this.settings = settings;
    }

    /** The port is not kept: connections may want another device, and too little memory may be lockable for two. */
    @Override
    public synchronized void check() throws UnavailableException {
        if (Stream.of(ports).anyMatch(FabricPort::isOpen)) {
            return;
        }
        try (PortOpener.Search search = opener.search(LOOPBACK, deviceIn(settings))) {
            openFirst(search, false).close("it was only being checked");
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

    /** With {@code optional}, the connection can go on without this provider. */
    synchronized FabricPort port(String host, String device, boolean optional) throws UnavailableException {
        if (closed) {
            throw new UnavailableException("the manager is closed");
        }
        var wish = opener.hasDevices() ? new Wish(host, device) : new Wish(LOOPBACK, "");
        FabricPort port = byWish.get(wish);
        if (port == null || !port.isOpen()) {
            try (PortOpener.Search search = search(wish, optional)) {
                port = openFirst(search, optional);
            }
            ports = byDevice.values().toArray(FabricPort[]::new);
            byWish.put(wish, port);
        }
        return port;
    }

    /** A provider that is absent is usual. One that lacks the device that the user named is not. */
    private PortOpener.Search search(Wish wish, boolean optional) throws UnavailableException {
        try {
            return opener.search(wish.host, wish.device);
        } catch (UnavailableException e) {
            if (optional && !wish.device.isEmpty()) {
                note(wish.device, e);
            }
            throw e;
        }
    }

    /** Returns the port on the best card that works, or throws why the best of all does not. */
    private FabricPort openFirst(PortOpener.Search search, boolean optional) throws UnavailableException {
        Map<String, UnavailableException> causes = new LinkedHashMap<>();
        for (Device device : search.devices()) {
            try {
                if (!causes.containsKey(device.name())) {
                    return open(search, device, optional);
                }
            } catch (UnavailableException e) {
                causes.put(device.name(), e);
            }
        }
        throw causes.values().iterator().next();
    }

    private FabricPort open(PortOpener.Search search, Device device, boolean optional) throws UnavailableException {
        FabricPort port = byDevice.get(device);
        if (port != null && port.isOpen()) {
            return port;
        }
        Failure last = failures.get(device.name());
        if (optional && last != null && System.nanoTime() - last.at < FAILURE_MEMORY) {
            throw last.cause;
        }
        try {
            port = search.open(device);
            byDevice.put(device, port);
            return port;
        } catch (UnavailableException e) {
            // A card that is there and does not work is rarely what the user expects, named or not.
            if (optional) {
                note(device.name(), e);
            }
            throw e;
        }
    }

    private void note(String device, UnavailableException cause) {
        if (failures.put(device, new Failure(cause, System.nanoTime())) == null) {
            LoggerFactory.getLogger(OfiProvider.class)
                    .warn("Connections do without {}: {}", device, cause.getMessage());
        }
    }

    private static String deviceIn(AttrList settings) {
        return settings.find(OfiProviders.DEVICE).orElse("");
    }

    @Override
    public boolean poll() {
        boolean worked = false;
        for (FabricPort port : ports) {
            worked |= port.poll(false);
        }
        return worked;
    }

    @Override
    public long prepareToSleep() {
        long limit = Long.MAX_VALUE;
        for (FabricPort port : ports) {
            limit = Math.min(limit, port.prepareToSleep());
        }
        return limit;
    }

    @Override
    public void awake() {
        for (FabricPort port : ports) {
            port.awake();
        }
    }

    @Override
    public boolean reap() {
        boolean worked = false;
        for (FabricPort port : ports) {
            worked |= port.reap();
        }
        return worked;
    }

    @Override
    public synchronized void close() {
        closed = true;
        for (FabricPort port : ports) {
            port.finishSends();
            port.close("the manager is closed");
        }
    }
}
