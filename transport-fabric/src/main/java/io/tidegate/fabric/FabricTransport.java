package io.tidegate.fabric;

import io.tidegate.attr.Key;
import io.tidegate.fabric.provider.Move;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Plugin;
import io.tidegate.spi.Transport;
import java.util.List;
import java.util.stream.Stream;

/** Carries small events inline, and lets the receiver pull large ones out of the sender's memory. Thread-safe. */
public final class FabricTransport implements Transport {
    /** For {@link java.util.ServiceLoader}. */
    public FabricTransport() {}

    @Override
    public String name() {
        return "fabric";
    }

    @Override
    public int priority() {
        return 100;
    }

    @Override
    public List<Key<?>> keys() {
        return Stream.concat(Stream.of(ProviderChoice.PROVIDER, Move.KEY), Providers.keys().stream())
                .toList();
    }

    @Override
    public List<Plugin> companions() {
        return List.of(new FabricMemory());
    }

    @Override
    public Carrier open(CarrierHost host) {
        return new FabricCarrier(host);
    }
}
