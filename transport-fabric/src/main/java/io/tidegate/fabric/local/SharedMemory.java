package io.tidegate.fabric.local;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.shm.DroppedMappings;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.fabric.shm.SharedName.Kind;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Slab;
import java.io.IOException;

/** Supplies outgoing blocks from shared memory, so that a local peer reads them with one plain copy. Thread-safe. */
public class SharedMemory implements MemorySupplier {
    private volatile SharedFolder folder = LocalProvider.folder(AttrList.empty());

    /** Makes one for the default folder, until it is configured. */
    public SharedMemory() {}

    @Override
    public String name() {
        return "shared";
    }

    @Override
    public int priority() {
        return 100;
    }

    @Override
    public void configure(AttrList settings) {
        folder = LocalProvider.folder(settings);
    }

    @Override
    public boolean supplies(boolean outgoing) {
        return outgoing;
    }

    @Override
    public Slab allocate(int bytes, boolean outgoing) throws IOException {
        SharedFolder home = folder;
        SharedFile file = home.create(Kind.SLAB, bytes);
        SharedSlab slab = new SharedSlab(home.path(), file);
        slab.whenRetired(() -> {
            home.remove(file);
            DroppedMappings.add(file.memory());
            slab.shownTo.forEach(exposures -> exposures.retired(slab));
        });
        return slab;
    }
}
