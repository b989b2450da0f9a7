package io.tidegate.fabric.libfabric;

import io.tidegate.attr.Key;
import io.tidegate.fabric.nativecalls.MemoryRules;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.CarrierHost;
import java.util.List;

/** Makes libfabric providers. Nothing here loads the library. Thread-safe. */
public final class OfiProviders {
    /** The providers that need no device, and are used only when named. */
    public static final List<String> SOFTWARE = List.of("tcp", "shm");

    /** The card or interface to use, in place of the one behind the connection's own address. */
    public static final Key<String> DEVICE = Key.text("fabric.device");

    private static final Key<String> LIBRARY = Key.text("fabric.library");

    private OfiProviders() {}

    /** Returns the settings that these providers add. */
    public static List<Key<?>> keys() {
        return List.of(LIBRARY, DEVICE);
    }

    /** Tells whether this is a libfabric provider's name, alone or with a layer as in {@code tcp;ofi_rxm}. */
    public static boolean isName(String name) {
        return Profile.of(name).isPresent();
    }

    /** Returns the hardware providers that are safe to use and have an active card on this host, best first. */
    public static List<String> withDevice() {
        return Card.providers(Card.here());
    }

    /** Makes one manager's provider with this libfabric name. Whether it works here shows in {@link Provider#check}. */
    public static Provider create(String name, CarrierHost host) {
        String library = host.settings().find(LIBRARY).orElseGet(OfiProviders::defaultLibrary);
        return new OfiProvider(
                new PortOpener(name, library, System.getenv(), MemoryRules.NONE, host::wakeLoop), host.settings());
    }

    private static String defaultLibrary() {
        String named = System.getenv("TIDEGATE_LIBFABRIC");
        return named == null || named.isBlank() ? "libfabric.so.1" : named;
    }
}
