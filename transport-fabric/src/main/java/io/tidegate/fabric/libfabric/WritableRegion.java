package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.spi.Segment;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Exactly one target's bytes, registered for a peer's write. Any thread may use it. */
record WritableRegion(FabricPort port, long peer, Region region) implements Exposure {
    /** shm writes from the other process, whenever that runs again, and checks no key. So its abandoned targets stay mapped for good. */
    private static final Queue<Region> KEPT = new ConcurrentLinkedQueue<>();

    /** Returns nothing if the bytes cannot be registered. */
    static Optional<Exposure> of(FabricPort port, long peer, Segment target) {
        port.lock().enter();
        try {
            return port.isOpen()
                    ? Optional.of(new WritableRegion(
                            port, peer, port.registrations().registerOwn(target.view(), Region.Use.GRANTED)))
                    : Optional.empty();
        } catch (FabricException e) {
            return Optional.empty();
        } finally {
            port.lock().leave();
        }
    }

    @Override
    public long address() {
        return region.remoteAddress();
    }

    @Override
    public long key() {
        return region.key();
    }

    @Override
    public void release() {
        port.lock().enter();
        try {
            port.endpoint().release(region);
        } finally {
            port.lock().leave();
        }
    }

    /** A card refuses a write to a closed region. A software provider finishes one that it has begun, so the memory stays mapped. */
    @Override
    public void abandon() {
        port.lock().enter();
        try {
            if (port.isShm()) {
                KEPT.add(region);
            } else if (!port.profile().has(Profile.Trait.HARDWARE)
                    || port.profile().has(Profile.Trait.RESENDS_WHEN_POLLED)) {
                port.addresses().keep(peer, region);
            }
            if (!port.profile().has(Profile.Trait.KEEP_REGIONS)) {
                port.endpoint().release(region);
            }
        } finally {
            port.lock().leave();
        }
    }
}
