package io.tidegate.fabric.libfabric;

import static io.tidegate.fabric.libfabric.Profile.Trait.HARDWARE;
import static io.tidegate.fabric.libfabric.Profile.Trait.IGNORES_HINTS;
import static io.tidegate.fabric.libfabric.Profile.Trait.OVER_IP;
import static io.tidegate.fabric.libfabric.Profile.Trait.SHM;

import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Info;
import io.tidegate.fabric.nativecalls.InfoList;
import io.tidegate.fabric.nativecalls.Libfabric;
import io.tidegate.fabric.nativecalls.MemoryRules;
import io.tidegate.spi.UnavailableException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Asks one provider for its devices, and opens a working port on one. One thread at a time uses it. */
final class PortOpener {
    private final String name;
    private final Profile profile;
    private final String library;
    private final Map<String, String> environment;
    private final MemoryRules imposed;
    private final Runnable wakeLoop;

    /** Shared by the ports, so that it outlasts one that fails as a whole. */
    private final FailedPeers failedPeers = new FailedPeers();

    PortOpener(String name, String library, Map<String, String> environment, MemoryRules imposed, Runnable wakeLoop) {
        this.environment = environment;
        this.name = name;
        this.library = library;
        this.imposed = imposed;
        this.wakeLoop = wakeLoop;
        profile = Profile.of(name).orElseThrow();
    }

    /** Tells whether there is anything to choose. On shm, one endpoint serves every peer. */
    boolean hasDevices() {
        return !profile.has(SHM);
    }

    /**
     * Returns the devices that a connection may use, best first: at least one.
     *
     * @param host this end's address on the connection's socket
     * @param wanted the {@code fabric.device}, or empty
     */
    Search search(String host, String wanted) throws UnavailableException {
        Libfabric loaded = Environment.load(library);
        String file = profile.has(SHM) ? ShmFiles.newName() : null;
        if (file != null) {
            ShmFiles.sweep(ShmFiles.FOLDER);
            ShmFiles.requireRoom();
        }
        String node = profile.has(OVER_IP) && wanted.isEmpty() ? host : null;
        try {
            InetAddress local = InetAddress.getByName(host);
            var search = new Search(loaded.find(Profile.request(name), node, file), file);
            try {
                search.rank(hasDevices() ? wanted : "", local, absence(loaded, node));
                return search;
            } catch (UnavailableException | RuntimeException e) {
                search.close();
                throw e;
            }
        } catch (FabricException | UnknownHostException e) {
            throw new UnavailableException("libfabric's " + name + " provider: " + e.getMessage(), e);
        }
    }

    private String absence(Libfabric loaded, @Nullable String node) {
        return "libfabric " + loaded.version() + " offers no " + name + " endpoint with ordered messages and reads "
                + (node == null ? "here" : "on " + node)
                + (profile.has(SHM) ? " (shm wants 16 MiB free in /dev/shm for each CPU)" : "")
                + (profile == Profile.VERBS ? " (verbs needs a card that is up and has an IP address)" : "")
                + "; FI_LOG_LEVEL=info shows why";
    }

    /** The provider's answers to one question. Closing it leaves the ports that it has opened. */
    final class Search implements AutoCloseable {
        private final InfoList answers;
        private final @Nullable String file;
        private final Map<Device, Info> offered = new LinkedHashMap<>();
        private List<Device> ranked = List.of();

        private Search(InfoList answers, @Nullable String file) {
            this.answers = answers;
            this.file = file;
        }

        List<Device> devices() {
            return ranked;
        }

        FabricPort open(Device device) throws UnavailableException {
            profile.hazard()
                    .ifPresent(hazard -> LoggerFactory.getLogger(PortOpener.class)
                            .warn("libfabric's {} provider can kill the JVM: it {}", name, hazard));
            Info info = Objects.requireNonNull(offered.get(device));
            info.impose(imposed);
            Optional<Slingshot> network =
                    profile == Profile.CXI ? Slingshot.of(environment, device.name()) : Optional.empty();
            network.ifPresent(given -> info.authorize(given.key()));
            try {
                Endpoint endpoint = Endpoint.open(info, profile.endpointOptions());
                reserveFile(endpoint);
                String vni = network.map(given -> "VNI " + given.vni()).orElse("");
                return tested(FabricPort.open(endpoint, profile, vni, failedPeers, wakeLoop));
            } catch (FabricException e) {
                throw new UnavailableException(
                        "libfabric could not open a " + name + " endpoint on " + device.name() + ": " + e.getMessage(),
                        e);
            }
        }

        @Override
        public void close() {
            answers.close();
        }

        private void rank(String wanted, InetAddress local, String absence) throws UnavailableException {
            List<Card> cards = profile.has(HARDWARE) ? Card.here() : List.of();
            String trouble = absence;
            for (Info answer : answers.all()) {
                Optional<String> departure = answer.departure(profile.has(IGNORES_HINTS));
                if (departure.isEmpty()) {
                    offered.putIfAbsent(Device.of(answer, cards), answer);
                } else {
                    trouble = "libfabric's " + name + " provider cannot be used: " + departure.get();
                }
            }
            if (offered.isEmpty()) {
                throw new UnavailableException(trouble);
            }
            ranked = Device.rank(
                    List.copyOf(offered.keySet()),
                    wanted,
                    local,
                    Device.interfaceOf(local).orElse(""));
            if (ranked.isEmpty()) {
                throw new UnavailableException("libfabric's " + name + " provider has no fabric.device=" + wanted
                        + "; it has "
                        + String.join(
                                ", ",
                                offered.keySet().stream()
                                        .map(Device::name)
                                        .distinct()
                                        .toList()));
            }
        }

        private void reserveFile(Endpoint endpoint) throws UnavailableException {
            try {
                if (file != null) {
                    ShmFiles.reserve(file);
                }
            } catch (UnavailableException e) {
                endpoint.close();
                throw e;
            }
        }

        private FabricPort tested(FabricPort port) throws UnavailableException {
            try {
                if (profile.has(HARDWARE)) {
                    SelfTest.run(port);
                }
                return port;
            } catch (UnavailableException | RuntimeException e) {
                port.close("it does not work");
                throw e;
            }
        }
    }
}
