package io.tidegate.fabric;

import io.tidegate.attr.Key;
import io.tidegate.fabric.libfabric.OfiProviders;
import io.tidegate.fabric.local.LocalProvider;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.UnavailableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One manager's providers by name, each made at its first use. Only this class knows which there are. Thread-safe. */
final class Providers {
    private final CarrierHost host;
    private final Map<String, Provider> made = new HashMap<>();
    private boolean closed;

    Providers(CarrierHost host) {
        this.host = host;
        LocalProvider.sweep(host.settings());
    }

    /** Returns the settings that providers read. */
    static List<Key<?>> keys() {
        return Stream.concat(LocalProvider.KEYS.stream(), OfiProviders.keys().stream())
                .toList();
    }

    /** Returns the names worth showing to a user, best first. */
    List<String> names() {
        return Stream.concat(defaults().stream(), OfiProviders.SOFTWARE.stream())
                .toList();
    }

    /** Returns those to try when none is named, best first: {@code local}, and hardware that has a device here. */
    List<String> defaults() {
        return Stream.concat(Stream.of(LocalProvider.NAME), OfiProviders.withDevice().stream())
                .toList();
    }

    synchronized Provider get(String name) throws UnavailableException {
        if (closed) {
            throw new UnavailableException("the manager is closed");
        }
        Provider provider = made.get(name);
        if (provider == null) {
            provider = make(name);
            made.put(name, provider);
        }
        return provider;
    }

    synchronized void close() {
        closed = true;
        made.values().forEach(Provider::close);
        made.clear();
        // Blocks are shared files on any transport, so any peer that was killed may have left some.
        LocalProvider.sweep(host.settings());
    }

    private Provider make(String name) throws UnavailableException {
        if (name.equals(LocalProvider.NAME)) {
            return new LocalProvider(host);
        }
        if (OfiProviders.isName(name)) {
            return OfiProviders.create(name, host);
        }
        throw new UnavailableException("there is no provider '" + name + "'; set fabric.provider to one of " + names());
    }
}
