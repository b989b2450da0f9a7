package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One end's proof that the fabric works, before its lane starts: the peer's message has come, and the peer's guard has
 * been read. One thread at a time moves it on, while the loop polls the port.
 *
 * <p>The messages have the full size, as a network with the wrong MTU carries short ones. The dialler sends first, so
 * that the two ends do not connect to each other at once. A listener that hears nothing sends too: if its provider still holds a connection that the peer has lost, it refuses a new one until it has tried that.
 */
final class Probe implements Read {
    private static final long LISTENERS_WAIT = 1_500_000_000;

    private final long begunAt = System.nanoTime();
    private final LaneOperations operations;
    private final LaneDemultiplexer.Entry entry;
    private final boolean dialler;
    private final Guard peers;
    private final Slab copy = new Slab(ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN));
    private boolean sent;
    private boolean reading;
    private volatile boolean read;

    Probe(LaneOperations operations, LaneDemultiplexer.Entry entry, boolean dialler, Guard peers) {
        this.operations = operations;
        this.entry = entry;
        this.dialler = dialler;
        this.peers = peers;
    }

    /** Takes the next step that is due, and returns what has yet to happen. */
    Optional<String> awaited() throws UnavailableException {
        String fault = operations.settledFault();
        if (fault != null) {
            throw new UnavailableException(fault);
        }
        boolean heard = entry.hasHeard();
        if (!sent && (dialler || heard || System.nanoTime() - begunAt > LISTENERS_WAIT)) {
            sent = true;
            try {
                operations.sendPing();
            } catch (IOException e) {
                throw new UnavailableException(String.valueOf(e.getMessage()), e);
            }
        }
        if (heard && peers.equals(Guard.NONE)) {
            return Optional.empty(); // The provider has no reads.
        } else if (heard && !reading) {
            reading = true;
            operations.read(this);
        }
        if (!read) {
            return Optional.of(heard ? "a read has had no answer" : "no message has come");
        }
        if (copy.buffer().getLong(0) != peers.value()) {
            throw new UnavailableException("a read of the peer's memory gave the wrong bytes");
        }
        return Optional.empty();
    }

    /** The lane starts, or never will. */
    void end() {
        copy.retire();
    }

    @Override
    public long address() {
        return peers.address();
    }

    @Override
    public long key() {
        return peers.key();
    }

    @Override
    public Segment target() {
        return new Segment(copy, 0, Long.BYTES);
    }

    /** A failure is the traffic's fault too, and is reported as that. */
    @Override
    public void complete(@Nullable String failure) {
        read = failure == null;
    }
}
