package io.tidegate.fabric.ofi;

import io.tidegate.attr.Key;
import io.tidegate.fabric.ffi.MemoryRules;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.CarrierHost;
import java.nio.file.Path;
import java.util.List;

/** Makes libfabric providers. Nothing here loads the library. Thread-safe. */
public final class OfiProviders {
    /** The providers that need no device, and are used only when named. */
    public static final List<String> SOFTWARE = List.of("tcp", "shm");

    /** The other names that libfabric has for providers of reliable endpoints. */
    private static final List<String> OTHERS =
            List.of("verbs", "efa", "cxi", "opx", "psm2", "psm3", "gni", "ucx", "lnx", "net", "sockets", "udp");

    private static final Key<String> LIBRARY = Key.text("fabric.library");

    private OfiProviders() {}

    /** Returns the settings that these providers add. */
    public static List<Key<?>> keys() {
        return List.of(LIBRARY);
    }

    /** Tells whether this is a libfabric provider's name, alone or with a layer as in {@code tcp;ofi_rxm}. */
    public static boolean isName(String name) {
        return SOFTWARE.contains(baseOf(name)) || OTHERS.contains(baseOf(name));
    }

    static String baseOf(String name) {
        return name.replaceFirst(";.*", "");
    }

    /** Returns the hardware providers that have a device on this host, best first. */
    public static List<String> withDevice() {
        return Devices.providers(Path.of("/sys/class"));
    }

    /** Makes one manager's provider with this libfabric name. Whether it works here shows in {@link Provider#check}. */
    public static Provider create(String name, CarrierHost host) {
        String library = host.settings().find(LIBRARY).orElseGet(OfiProviders::defaultLibrary);
        return new OfiProvider(name, library, MemoryRules.NONE, host::wakeLoop);
    }

    private static String defaultLibrary() {
        String named = System.getenv("TIDEGATE_LIBFABRIC");
        return named == null || named.isBlank() ? "libfabric.so.1" : named;
    }
}
