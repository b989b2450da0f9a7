package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.Endpoint;
import io.tidegate.fabric.ffi.FabricException;
import io.tidegate.fabric.ffi.Libc;
import io.tidegate.fabric.ffi.Region;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Keeps slabs registered between events, as registering pins pages and is slow on hardware. A registration that is not
 * in use ends when its slab is retired, when the cache is full, or when another cannot be made. Guarded by the gate.
 */
final class Registrations {
    static final int LIMIT = 256;

    private static final int TINY = 64;

    private final Endpoint endpoint;
    private final Gate gate;

    /**
     * Whether tiny slabs stay registered after they retire, until they age out. shm 2.x answers a read of a closed
     * region with success, and with what an earlier read left in its buffers. The word by which the protocol confirms
     * an offer would then pass for unchanged.
     */
    private final boolean keepsTiny;

    /** Least recently used first. */
    private final Map<Purpose, Lease> cache = new LinkedHashMap<>(16, 0.75f, true);

    /** The slabs that will say when they retire; one that is registered again must not be asked again. */
    private final Set<Slab> watched = Collections.newSetFromMap(new WeakHashMap<>());

    private record Purpose(Slab slab, Region.Use use) {}

    Registrations(Endpoint endpoint, Gate gate, boolean keepsTiny) {
        this.keepsTiny = keepsTiny;
        this.endpoint = endpoint;
        this.gate = gate;
    }

    /** Registers memory outside any cache. A failure names the size and the limit that usually causes it. */
    static Region register(Endpoint endpoint, ByteBuffer memory, Region.Use use) throws FabricException {
        try {
            return endpoint.register(memory, use);
        } catch (FabricException e) {
            long limit = Libc.lockedMemoryLimit();
            throw new FabricException(endpoint.traits().provider() + " could not register " + memory.capacity()
                    + " bytes (" + e.getMessage() + "); the locked-memory limit is "
                    + (limit == Long.MAX_VALUE ? "unlimited" : limit + " bytes: raise it with ulimit -l"));
        }
    }

    /** Returns the slab's registration, which lasts at least until it is given back. */
    Lease acquire(Slab slab, Region.Use use) throws FabricException {
        var purpose = new Purpose(slab, use);
        Lease lease = cache.get(purpose);
        if (lease == null) {
            shrinkTo(LIMIT - 1);
            lease = new Lease(registerMakingRoom(slab, use));
            cache.put(purpose, lease);
        }
        lease.users++;
        boolean kept = keepsTiny && use == Region.Use.EXPOSED && slab.buffer().capacity() < TINY;
        if (!kept && watched.add(slab)) {
            slab.whenRetired(() -> retire(slab));
        }
        return lease;
    }

    private Region registerMakingRoom(Slab slab, Region.Use use) throws FabricException {
        try {
            return endpoint.register(slab.buffer(), use);
        } catch (FabricException e) {
            shrinkTo(0);
            return register(endpoint, slab.buffer(), use);
        }
    }

    private void shrinkTo(int size) {
        for (Iterator<Lease> leases = cache.values().iterator(); cache.size() > size && leases.hasNext(); ) {
            Lease lease = leases.next();
            if (lease.users == 0) {
                leases.remove();
                endpoint.release(lease.region);
            }
        }
    }

    private void retire(Slab slab) {
        gate.enter();
        try {
            watched.remove(slab);
            for (Region.Use use : Region.Use.values()) {
                Lease lease = cache.remove(new Purpose(slab, use));
                if (lease != null) {
                    lease.retired = true;
                    lease.endIfUnused();
                }
            }
        } finally {
            gate.leave();
        }
    }

    /** The endpoint has closed: lets go of the slabs. */
    void clear() {
        cache.clear();
    }

    /** A registration and the count of its users. */
    final class Lease {
        private final Region region;
        private int users;
        private boolean retired;

        private Lease(Region region) {
            this.region = region;
        }

        Region region() {
            return region;
        }

        void giveBack() {
            users--;
            endIfUnused();
            shrinkTo(LIMIT);
        }

        private void endIfUnused() {
            if (retired && users == 0) {
                endpoint.release(region);
            }
        }
    }
}
