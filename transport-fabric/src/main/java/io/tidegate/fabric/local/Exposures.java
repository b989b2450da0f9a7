package io.tidegate.fabric.local;

import io.tidegate.fabric.ffi.Libc;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

/** The segments that one peer may read, and the serving of its fetches. It belongs to the loop, but for {@link #retired}. */
final class Exposures {
    private static final int DATA_BYTES = Frames.CONTROL_LIMIT - Frames.HEADER;

    private final Path folder;
    private final boolean crossMemory;
    private final LaneHost host;
    private final Executor loop;
    private final Map<Long, Exposed> open = new HashMap<>();
    private final Set<SharedSlab> shown = new HashSet<>();
    private int count;

    private final class Exposed implements Exposure {
        final Segment segment;
        final long address;
        final long key;
        long served;

        Exposed(Segment segment, int place, long base) {
            this.segment = segment;
            address = base + segment.offset();
            long unused;
            do {
                unused = Keys.of(place, ++count);
            } while (open.containsKey(unused));
            key = unused;
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public long key() {
            return key;
        }

        @Override
        public void release() {
            open.remove(key);
        }
    }

    Exposures(Path folder, boolean crossMemory, LaneHost host, Executor loop) {
        this.loop = loop;
        this.folder = folder;
        this.crossMemory = crossMemory;
        this.host = host;
    }

    Exposure register(Segment segment) {
        Exposed exposed;
        if (segment.slab() instanceof SharedSlab slab
                && slab.folder.equals(folder)
                && slab.number <= Integer.MAX_VALUE) {
            if (shown.add(slab)) {
                slab.shownTo.add(this);
            }
            exposed = new Exposed(segment, (int) slab.number, 0);
        } else if (crossMemory && NativeCalls.ready()) {
            exposed = new Exposed(
                    segment, Keys.IN_PROCESS, Libc.addressOf(segment.slab().buffer()));
        } else {
            exposed = new Exposed(segment, Keys.RING_ONLY, 0);
        }
        open.put(exposed.key, exposed);
        return exposed;
    }

    void serve(Fetch fetch) throws IOException {
        Exposed exposed = open.get(fetch.key());
        if (exposed == null) {
            throw new IOException("a FETCH with a key that is not open");
        }
        int size = exposed.segment.length();
        long offset = fetch.address() - exposed.address;
        exposed.served += fetch.length();
        // No byte is fetched twice, which bounds what a peer that does not read can make this end queue.
        if (offset < 0 || offset > size - fetch.length() || exposed.served > size) {
            throw new IOException("a FETCH of " + fetch.length() + " bytes at " + offset + " in a segment of " + size
                    + ", of which it has now asked for " + exposed.served);
        }
        ByteBuffer bytes = exposed.segment.view();
        for (int sent = 0; sent < fetch.length(); sent += DATA_BYTES) {
            host.send(Fetch.DATA_TYPE, bytes.slice((int) offset + sent, Math.min(DATA_BYTES, fetch.length() - sent)));
        }
    }

    /** From any thread, even one that holds the write lock. */
    void retired(SharedSlab slab) {
        loop.execute(() -> {
            if (shown.remove(slab)) {
                host.send(Retire.TYPE, new Retire((int) slab.number).encode());
            }
        });
    }

    void close() {
        shown.forEach(slab -> slab.shownTo.remove(this));
        shown.clear();
    }
}
