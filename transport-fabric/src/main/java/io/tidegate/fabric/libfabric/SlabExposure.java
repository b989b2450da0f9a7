package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.spi.Segment;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A segment that peers can read through its slab's registration. It belongs to the loop. */
record SlabExposure(FabricPort port, Registrations.Lease lease, int offset) implements Exposure {
    /** Returns null if the slab cannot be registered. */
    static @Nullable Exposure of(FabricPort port, Segment segment) throws IOException {
        port.enterOpen();
        try {
            Registrations.Lease lease = port.registrations().acquire(segment.slab(), Region.Use.EXPOSED);
            return lease == null ? null : new SlabExposure(port, lease, segment.offset());
        } finally {
            port.lock().leave();
        }
    }

    @Override
    public long address() {
        return lease.region().remoteAddress() + offset;
    }

    @Override
    public long key() {
        return lease.region().key();
    }

    @Override
    public void release() {
        port.lock().enter();
        try {
            lease.giveBack();
        } finally {
            port.lock().leave();
        }
    }

    /** A peer that was stopped may resume at any time, and read before it sees that the connection has ended. */
    @Override
    public void abandon() {
        if (!port.profile().has(Profile.Trait.KEEP_REGIONS)) {
            release();
        }
    }
}
