package io.tidegate.fabric.local;

import io.tidegate.fabric.fetch.Fetcher;
import io.tidegate.fabric.fetch.GrantedTargets;
import io.tidegate.fabric.fetch.GrantedWrite;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Move;
import io.tidegate.fabric.provider.Read;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a peer's memory in the fastest way that works: from its shared slab, from its process, or through the ring. Or else each end writes the other's.
 * The pull thread reads, any other may map, and the loop does the rest.
 */
final class PeerMemory {
    private final PeerSlabs slabs;
    private final @Nullable PeerProcess process;
    private final Ring peerRing;
    private final Fetcher fetcher;
    /** Set if bodies are written. */
    private final @Nullable GrantedTargets targets;

    @SuppressWarnings("NullAway") // its targets call it only once this has returned
    PeerMemory(PeerSlabs slabs, @Nullable PeerProcess process, Ring peerRing, LaneHost host, Move move) {
        this.slabs = slabs;
        this.process = process;
        this.peerRing = peerRing;
        fetcher = new Fetcher(host);
        targets = move == Move.WRITE ? new GrantedTargets(host, fetcher, this::openTarget) : null;
    }

    void read(Read read) {
        if (targets != null) {
            targets.grant(read);
            return;
        }
        // The ring also settles what is in doubt: the sender checks a fetch, and one that has died never answers.
        if (!copy(read)) {
            fetcher.fetch(read);
        } else if (peerRing.isClosed()) {
            read.complete(Read.SENDER_GONE);
        } else {
            read.complete(null);
        }
    }

    Optional<Segment> map(long address, long key, int length) {
        int place = SegmentKeys.place(key);
        return Optional.ofNullable(place > 0 ? slabs.holding(place, address, length) : null)
                .map(memory -> new Segment(new Slab(memory), (int) address, length));
    }

    void acceptData(ByteBuffer data) throws IOException {
        fetcher.accept(data);
    }

    void write(GrantedWrite write) {
        if (targets != null
                && process != null
                && !peerRing.isClosed()
                && process.write(write.target(), write.address())) {
            write.complete(null);
        } else {
            write.decline();
        }
    }

    void acceptWritten(ByteBuffer payload) throws IOException {
        if (targets == null) {
            throw new IOException("a WRITTEN, though bodies are read");
        }
        targets.accept(payload);
    }

    void accept(Retire retire) {
        slabs.drop(retire.slab());
    }

    void close() {
        if (targets != null) {
            targets.close();
        }
        fetcher.close();
        slabs.close();
    }

    private Optional<Exposure> openTarget(Segment target) {
        return process != null && NativeCalls.ready()
                ? Optional.of(new WritableTarget(target, peerRing, process.pid))
                : Optional.empty();
    }

    private boolean copy(Read read) {
        int place = SegmentKeys.place(read.key());
        if (place == SegmentKeys.IN_PROCESS) {
            return process != null && process.copy(read.address(), read.target());
        }
        return place > 0 && slabs.copy(place, read.address(), read.target());
    }
}
