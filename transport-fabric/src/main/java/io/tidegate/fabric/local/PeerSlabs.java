package io.tidegate.fabric.local;

import io.tidegate.fabric.shm.DroppedMappings;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.fabric.shm.SharedName;
import io.tidegate.fabric.shm.SharedName.Kind;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The mappings of one peer's shared slabs. A peer gives only a slab's number: the rest of the file's name, and its
 * user, must be those of the ring that the peer proved its own. Thread-safe; the lock covers only the table.
 */
final class PeerSlabs {
    /** Each peer may have so many mappings, whatever the others have. */
    private static final int OWN_MAPPINGS = 256;

    /**
     * A peer that runs far ahead goes round thousands of slabs, and mapping one costs several times its copy. So it may
     * have more while the process has fewer than this, a quarter of what Linux allows by default.
     */
    private static final int PROCESS_MAPPINGS = 16_384;

    private static final AtomicInteger IN_PROCESS = new AtomicInteger();

    /** Stands for a slab that could not be mapped, so that it is not tried for every chunk. */
    private static final ByteBuffer UNMAPPABLE = ByteBuffer.allocate(0);

    private final SharedFolder folder;
    private final SharedFile peerRing;
    private final Map<Integer, ByteBuffer> mappings = new LinkedHashMap<>(16, 0.75f, true);
    private boolean closed;

    PeerSlabs(SharedFolder folder, SharedFile peerRing) {
        this.folder = folder;
        this.peerRing = peerRing;
    }

    /** Returns whether the slab could be mapped, and held those bytes. */
    boolean copy(int slab, long offset, Segment target) {
        ByteBuffer source = holding(slab, offset, target.length());
        if (source != null) {
            target.slab().buffer().put(target.offset(), source, (int) offset, target.length());
        }
        return source != null;
    }

    /** Returns a whole slab, if it can be mapped and holds those bytes. */
    @Nullable
    ByteBuffer holding(int slab, long offset, int length) {
        ByteBuffer source = find(slab);
        if (source == null) {
            source = map(slab);
            keep(slab, source);
        }
        return offset >= 0 && offset <= source.capacity() - length ? source : null;
    }

    synchronized void drop(int slab) {
        ByteBuffer mapping = mappings.remove(slab);
        if (mapping == null) {
            return;
        }
        IN_PROCESS.decrementAndGet();
        if (mapping.isDirect()) {
            DroppedMappings.add(mapping);
        }
    }

    synchronized void close() {
        closed = true;
        trim();
    }

    private synchronized @Nullable ByteBuffer find(int slab) {
        return mappings.get(slab);
    }

    private synchronized void keep(int slab, ByteBuffer mapping) {
        if (mappings.put(slab, mapping) == null) {
            IN_PROCESS.incrementAndGet();
        }
        trim();
    }

    private void trim() {
        while (closed ? !mappings.isEmpty() : mappings.size() > OWN_MAPPINGS && IN_PROCESS.get() > PROCESS_MAPPINGS) {
            drop(mappings.keySet().iterator().next());
        }
    }

    private ByteBuffer map(int slab) {
        SharedName name = new SharedName(peerRing.name().owner(), Kind.SLAB, slab);
        try {
            SharedFile file = folder.open(name);
            return file.user().equals(peerRing.user()) ? file.memory() : UNMAPPABLE;
        } catch (IOException e) {
            LoggerFactory.getLogger(PeerSlabs.class)
                    .info("Reading {} through the ring, which is slower: {}", name, e.toString());
            return UNMAPPABLE;
        }
    }
}
