package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.Endpoint;
import io.tidegate.fabric.ffi.FabricException;
import io.tidegate.fabric.ffi.Info;
import io.tidegate.fabric.ffi.Libfabric;
import io.tidegate.fabric.ffi.MemoryRules;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One libfabric provider in one manager. It opens a {@link Port} when the first lane needs it; a provider that runs
 * over IP has one for each local address on which it meets peers. Opening and closing hold this object's lock.
 */
final class OfiProvider implements Provider {
    private static final Set<String> OVER_IP = Set.of("tcp", "net", "sockets", "udp");
    private static final String LOOPBACK = "127.0.0.1";

    private final String name;
    private final String base;
    private final String library;
    private final MemoryRules imposed;
    private final Runnable wakeLoop;
    private final Map<String, Port> bySource = new HashMap<>();
    private volatile Port[] ports = {};
    private boolean closed;

    OfiProvider(String name, String library, MemoryRules imposed, Runnable wakeLoop) {
        this.name = name;
        this.library = library;
        this.imposed = imposed;
        this.wakeLoop = wakeLoop;
        base = OfiProviders.baseOf(name);
    }

    @Override
    public void check() throws UnavailableException {
        // An open port has its room in /dev/shm already, though there may be none left for a second.
        if (Stream.of(ports).noneMatch(Port::isOpen)) {
            find("", isShm() ? ShmFiles.newName() : null).close();
        }
    }

    @Override
    public LaneSetup prepare(Terms terms) throws UnavailableException {
        return new OfiSetup(port(OVER_IP.contains(base) ? hostOf(terms.localAddress()) : ""), terms);
    }

    /** Returns the host in a socket's address. A peer on a Unix socket is on this host. */
    static String hostOf(String address) {
        int colon = address.lastIndexOf(':');
        if (address.startsWith("unix:") || colon <= 0) {
            return LOOPBACK;
        }
        return address.substring(0, colon).replace("[", "").replace("]", "");
    }

    synchronized Port port(String source) throws UnavailableException {
        if (closed) {
            throw new UnavailableException("the manager is closed");
        }
        Port port = bySource.get(source);
        if (port == null || !port.isOpen()) {
            port = open(source);
            bySource.put(source, port);
            ports = bySource.values().toArray(Port[]::new);
        }
        return port;
    }

    private Port open(String source) throws UnavailableException {
        String file = isShm() ? ShmFiles.newName() : null;
        if (file != null) {
            ShmFiles.sweep(ShmFiles.FOLDER);
        }
        try (Info info = find(source, file)) {
            info.impose(imposed);
            Endpoint endpoint = Endpoint.open(info);
            if (file != null) {
                try {
                    ShmFiles.reserve(file);
                } catch (UnavailableException e) {
                    endpoint.close();
                    throw e;
                }
            }
            return Port.open(endpoint, isShm(), wakeLoop);
        } catch (FabricException e) {
            throw new UnavailableException("libfabric could not open a " + name + " endpoint: " + e.getMessage(), e);
        }
    }

    private Info find(String source, @Nullable String file) throws UnavailableException {
        Libfabric loaded;
        try {
            loaded = Libfabric.load(library);
        } catch (FabricException e) {
            throw new UnavailableException(
                    e.getMessage() + "; install libfabric 1.17 or later, or name its file in fabric.library or"
                            + " TIDEGATE_LIBFABRIC",
                    e);
        }
        if (file != null) {
            ShmFiles.requireRoom();
        }
        try {
            return loaded.find(name, source.isEmpty() ? null : source, file)
                    .orElseThrow(() -> new UnavailableException(absence(loaded, source)));
        } catch (FabricException e) {
            throw new UnavailableException("libfabric's " + name + " provider: " + e.getMessage(), e);
        }
    }

    private String absence(Libfabric loaded, String source) {
        return "libfabric " + loaded.version() + " offers no " + name + " endpoint with ordered messages and reads "
                + (source.isEmpty() ? "here" : "on " + source)
                + (isShm() ? " (shm wants 16 MiB free in /dev/shm for each CPU)" : "")
                + "; FI_LOG_LEVEL=info shows why";
    }

    private boolean isShm() {
        return base.equals("shm");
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
