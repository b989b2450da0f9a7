package io.tidegate.fabric.local;

import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.spi.Slab;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A slab that peers on this host can map. Thread-safe. */
final class SharedSlab extends Slab {
    final Path folder;
    final long number;

    /** The lanes whose peers may have mapped it. A lane leaves when it closes, so that the slab does not pin it. */
    final Set<Exposures> shownTo = ConcurrentHashMap.newKeySet();

    SharedSlab(Path folder, SharedFile file) {
        super(file.memory());
        this.folder = folder;
        this.number = file.name().number();
    }
}
