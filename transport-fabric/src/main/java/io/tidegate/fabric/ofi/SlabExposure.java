package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.Region;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.spi.Segment;
import java.io.IOException;

/** A segment that peers can read through its slab's registration. It belongs to the loop. */
record SlabExposure(Gate gate, Registrations.Lease lease, int offset) implements Exposure {
    static Exposure of(Port port, Segment segment) throws IOException {
        port.enterOpen();
        try {
            Registrations.Lease lease = port.registrations().acquire(segment.slab(), Region.Use.EXPOSED);
            return new SlabExposure(port.gate(), lease, segment.offset());
        } finally {
            port.gate().leave();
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
        gate.enter();
        try {
            lease.giveBack();
        } finally {
            gate.leave();
        }
    }
}
