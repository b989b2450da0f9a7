package io.tidegate.fabric.shm;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Mappings that are no longer wanted. Each pins its pages until the garbage collector unmaps it, which a program that
 * makes no garbage never asks for. So, as the JDK does for direct buffers, this asks when room runs short. Thread-safe.
 */
public final class DroppedMappings {
    private static final List<Dropped> DROPPED = new ArrayList<>();

    /** Pruning only when the list has doubled keeps the dropping of many mappings linear. */
    private static int pruneAt;

    private record Dropped(WeakReference<ByteBuffer> mapping, int bytes) {}

    private DroppedMappings() {}

    /** Notes a mapping that is about to become unreachable. */
    public static synchronized void add(ByteBuffer mapping) {
        if (DROPPED.size() >= pruneAt) {
            DROPPED.removeIf(dropped -> dropped.mapping().refersTo(null));
            pruneAt = 2 * DROPPED.size();
        }
        DROPPED.add(new Dropped(new WeakReference<>(mapping), mapping.capacity()));
    }

    /** Runs the collector if more than this many bytes were dropped since it last ran, and returns whether it did. */
    static boolean collectIfOver(long bytes) {
        synchronized (DroppedMappings.class) {
            DROPPED.removeIf(dropped -> dropped.mapping().refersTo(null));
            if (DROPPED.stream().mapToLong(Dropped::bytes).sum() <= bytes) {
                return false;
            }
            DROPPED.clear();
        }
        System.gc();
        return true;
    }
}
