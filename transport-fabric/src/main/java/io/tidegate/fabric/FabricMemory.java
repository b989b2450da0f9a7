package io.tidegate.fabric;

import io.tidegate.fabric.local.SharedMemory;
import io.tidegate.spi.Plugin;
import java.util.List;

/** Shared memory as a service, which brings the transport along if that one's service file was lost. Thread-safe. */
public final class FabricMemory extends SharedMemory {
    /** For {@link java.util.ServiceLoader}. */
    public FabricMemory() {}

    @Override
    public List<Plugin> companions() {
        return List.of(new FabricTransport());
    }
}
