package io.tidegate.fabric.local;

import io.tidegate.fabric.fetch.FetchServer;
import io.tidegate.fabric.fetch.GrantedWrite;
import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;

/** Tells one peer the fastest way to each segment that it may read. It belongs to the loop, but for {@link #retired}. */
final class Exposures {
    private final Path folder;
    private final boolean crossMemory;
    private final LaneHost host;
    private final Executor loop;
    private final FetchServer fetches;
    private final Set<SharedSlab> shown = new HashSet<>();

    Exposures(Path folder, boolean crossMemory, LaneHost host, Executor loop) {
        this.loop = loop;
        this.folder = folder;
        this.crossMemory = crossMemory;
        this.host = host;
        fetches = new FetchServer(host);
    }

    Exposure register(Segment segment) {
        if (segment.slab() instanceof SharedSlab slab
                && slab.folder.equals(folder)
                && slab.number <= Integer.MAX_VALUE) {
            if (shown.add(slab)) {
                slab.shownTo.add(this);
            }
            return fetches.expose(segment, segment.offset(), (int) slab.number);
        }
        if (crossMemory && NativeCalls.ready()) {
            return fetches.expose(
                    segment, Libc.addressOf(segment.slab().buffer()) + segment.offset(), SegmentKeys.IN_PROCESS);
        }
        return fetches.expose(segment, segment.offset(), SegmentKeys.RING_ONLY);
    }

    void serve(ByteBuffer fetch) throws IOException {
        fetches.serve(fetch);
    }

    GrantedWrite write(ByteBuffer grant) throws IOException {
        return fetches.write(grant);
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
