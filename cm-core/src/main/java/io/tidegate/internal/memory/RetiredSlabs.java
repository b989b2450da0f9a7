package io.tidegate.internal.memory;

import io.tidegate.spi.Slab;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Bounds the slabs that wait to be unmapped. Only the garbage collector can unmap safely, and it does not feel their
 * weight, so it is asked to run when they pile up, as the JDK does for direct buffers. The count is the process's,
 * since pools come and go. Thread-safe.
 */
final class RetiredSlabs {
    private static final long ALWAYS_TOLERATED = 256 << 20;

    /** Far below the 65,530 mappings that Linux allows a process by default. */
    private static final int MOST_SLABS = 4096;

    private static final ReferenceQueue<ByteBuffer> COLLECTED = new ReferenceQueue<>();
    private static final Map<Reference<?>, Integer> WAITING = new HashMap<>();
    private static long waitingBytes;

    private RetiredSlabs() {}

    static void retire(Slab slab) {
        synchronized (WAITING) {
            forgetCollected();
            WAITING.put(
                    new WeakReference<>(slab.buffer(), COLLECTED), slab.buffer().capacity());
            waitingBytes += slab.buffer().capacity();
        }
        try {
            slab.retire();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(RetiredSlabs.class).warn("A transport failed to let go of retired memory", e);
        }
    }

    /** Call this before mapping more. */
    static void collectIfOver(long tolerated) {
        synchronized (WAITING) {
            forgetCollected();
            if (waitingBytes <= Math.max(tolerated, ALWAYS_TOLERATED) && WAITING.size() <= MOST_SLABS) {
                return;
            }
            // What survives is held by a view, and must not cause one collection after another.
            WAITING.clear();
            waitingBytes = 0;
        }
        System.gc();
    }

    private static void forgetCollected() {
        for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
            Integer bytes = WAITING.remove(gone);
            if (bytes != null) {
                waitingBytes -= bytes;
            }
        }
    }
}
