package io.tidegate.fabric.libfabric;

import io.tidegate.attr.Units;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Keeps slabs registered between events, as registering pins pages and is slow on hardware. A registration that is not
 * in use ends when its slab is retired, when the cache is full, or when its locked memory is needed for another.
 * Guarded by the port's lock.
 */
final class Registrations {
    static final int LIMIT = 256;

    private final Endpoint endpoint;
    private final PortLock lock;

    private final Supplier<LockedMemory> locked;

    /** Least recently used first. */
    private final Map<Purpose, Lease> cache = new LinkedHashMap<>(16, 0.75f, true);

    /** The slabs that will say when they retire; one that is registered again must not be asked again. */
    private final Set<Slab> watched = Collections.newSetFromMap(new WeakHashMap<>());

    private boolean warned;

    private record Purpose(Slab slab, Region.Use use) {}

    Registrations(Endpoint endpoint, PortLock lock, Supplier<LockedMemory> locked) {
        this.endpoint = endpoint;
        this.lock = lock;
        this.locked = locked;
    }

    /** Registers a port's or a lane's own memory, outside the cache. A failure names the size and the likely limit. */
    Region registerOwn(ByteBuffer memory, Region.Use use) throws FabricException {
        try {
            return registerMakingRoom(memory, use);
        } catch (FabricException e) {
            throw new FabricException(endpoint.traits().provider() + " could not register " + memory.capacity()
                    + " bytes (" + e.getMessage() + ")" + locked.get().remark());
        }
    }

    /** Returns the slab's registration, which lasts at least until it is given back; or null if it cannot have one. */
    @Nullable
    Lease acquire(Slab slab, Region.Use use) {
        var purpose = new Purpose(slab, use);
        Lease lease = cache.get(purpose);
        if (lease == null) {
            Region region = register(slab.buffer(), use);
            if (region == null) {
                return null;
            }
            lease = new Lease(region, slab.buffer().capacity());
            cache.put(purpose, lease);
        }
        lease.users++;
        if (watched.add(slab)) {
            slab.whenRetired(() -> retire(slab));
        }
        return lease;
    }

    /** Gives the provider its reserve of locked memory back, as far as idle registrations hold it. */
    void trim() {
        free(-locked.get().room());
    }

    private @Nullable Region register(ByteBuffer memory, Region.Use use) {
        shrinkTo(LIMIT - 1);
        String obstacle;
        boolean pins = use == Region.Use.EXPOSED || endpoint.traits().memory().local();
        long lacking = pins ? memory.capacity() - Math.min(locked.get().room(), memory.capacity()) : 0;
        try {
            if (lacking == 0 || lacking <= idleBytes()) {
                free(lacking);
                return registerMakingRoom(memory, use);
            }
            obstacle = "too little memory may be locked";
        } catch (FabricException e) {
            obstacle = String.valueOf(e.getMessage());
        }
        // The word that a guard is read into is no body, and costs nothing to copy.
        if (!warned && memory.capacity() > Long.BYTES) {
            warned = true;
            LoggerFactory.getLogger(Registrations.class)
                    .warn(
                            "libfabric {} cannot register {} ({}), so such bodies are copied on their way, which is"
                                    + " slower{}",
                            endpoint.traits().provider(),
                            Units.formatSize(memory.capacity()),
                            obstacle,
                            locked.get().remark());
        }
        return null;
    }

    private Region registerMakingRoom(ByteBuffer memory, Region.Use use) throws FabricException {
        try {
            return endpoint.register(memory, use);
        } catch (FabricException e) {
            shrinkTo(0);
            return endpoint.register(memory, use);
        }
    }

    private long idleBytes() {
        return cache.values().stream()
                .filter(lease -> lease.users == 0)
                .mapToLong(lease -> lease.bytes)
                .sum();
    }

    private void free(long bytes) {
        evict(0, bytes);
    }

    private void shrinkTo(int size) {
        evict(size, Long.MAX_VALUE);
    }

    /** Ends idle registrations, oldest first, until only so many are left or so many bytes are free. */
    private void evict(int size, long bytes) {
        long freed = 0;
        for (Iterator<Lease> leases = cache.values().iterator();
                cache.size() > size && freed < bytes && leases.hasNext(); ) {
            Lease lease = leases.next();
            if (lease.users == 0) {
                leases.remove();
                freed += lease.bytes;
                endpoint.release(lease.region);
            }
        }
    }

    private void retire(Slab slab) {
        lock.enter();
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
            lock.leave();
        }
    }

    /** The endpoint has closed: lets go of the slabs. */
    void clear() {
        cache.clear();
    }

    /** A registration and the count of its users. */
    final class Lease {
        private final Region region;
        private final int bytes;
        private int users;
        private boolean retired;

        private Lease(Region region, int bytes) {
            this.bytes = bytes;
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
