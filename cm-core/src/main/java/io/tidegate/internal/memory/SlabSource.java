package io.tidegate.internal.memory;

import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;

/** Asks the suppliers for a slab, best first, and then plain memory. Thread-safe. */
final class SlabSource {
    private static final int MOST_INTERRUPTS = 8;

    private final String setting;
    private final boolean outgoing;
    private final List<MemorySupplier> suppliers;
    private final MemorySupplier plain = new PlainMemory();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    SlabSource(String setting, boolean outgoing, List<MemorySupplier> suppliers) {
        this.setting = setting;
        this.outgoing = outgoing;
        this.suppliers = suppliers.stream()
                .filter(supplier -> supplier.supplies(outgoing))
                .toList();
    }

    Slab allocate(int bytes) throws IOException {
        for (MemorySupplier supplier : suppliers) {
            try {
                return askUninterrupted(supplier, bytes);
            } catch (IOException e) {
                if (reported.add(supplier.name())) {
                    LoggerFactory.getLogger(SlabSource.class)
                            .info(
                                    "The supplier '{}' has no {} bytes for {}, so other memory is used: {}",
                                    supplier.name(),
                                    bytes,
                                    setting,
                                    e.getMessage());
                }
            }
        }
        return askUninterrupted(plain, bytes);
    }

    /** An interrupt closes the file channel that a supplier maps with, which must not pass for a lack of room. */
    private Slab askUninterrupted(MemorySupplier supplier, int bytes) throws IOException {
        boolean interrupted = Thread.interrupted();
        try {
            for (int attempt = 1; ; attempt++) {
                try {
                    return supplier.allocate(bytes, outgoing);
                } catch (IOException e) {
                    if (attempt == MOST_INTERRUPTS || !Thread.interrupted()) {
                        throw e;
                    }
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
