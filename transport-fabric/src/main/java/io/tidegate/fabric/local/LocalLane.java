package io.tidegate.fabric.local;

import io.tidegate.fabric.fetch.Fetch;
import io.tidegate.fabric.fetch.WriteGrant;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.fabric.provider.Read;
import io.tidegate.fabric.ring.ReaderBackoff;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.fabric.ring.RingReader;
import io.tidegate.fabric.ring.RingWriter;
import io.tidegate.fabric.ring.RoomWatch;
import io.tidegate.fabric.shm.DroppedMappings;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Two rings, and the memory that is read across them. Its threads are those of {@link Lane}. */
final class LocalLane implements Lane {
    private static final long CHUNK = 1 << 20;

    /** A copy needs only one; the second keeps the ring busy where bytes are fetched through it. */
    private static final int DEPTH = 2;

    private final LocalProvider provider;
    private final LaneHost host;
    private final int piggybackLimit;
    private final ByteBuffer outgoingMemory;
    private final ByteBuffer incomingMemory;
    private final Ring outgoing;
    private final RoomWatch roomWatch;
    private final RingWriter writer;
    private final ReaderBackoff backoff;
    private final RingReader reader;
    private final Exposures exposures;
    private final PeerMemory peer;
    private boolean corrupt;

    LocalLane(
            LocalProvider provider,
            LaneHost host,
            int piggybackLimit,
            ByteBuffer outgoingMemory,
            ByteBuffer incomingMemory,
            Exposures exposures,
            PeerMemory peer) {
        this.provider = provider;
        this.host = host;
        this.piggybackLimit = piggybackLimit;
        this.outgoingMemory = outgoingMemory;
        this.incomingMemory = incomingMemory;
        this.exposures = exposures;
        this.peer = peer;
        outgoing = new Ring(outgoingMemory);
        roomWatch = new RoomWatch(outgoing);
        writer = new RingWriter(outgoing, roomWatch, host::ringDoorbell);
        backoff = new ReaderBackoff(writer::index);
        reader = new RingReader(new Ring(incomingMemory), host);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public long chunkSize() {
        return CHUNK;
    }

    @Override
    public int depth() {
        return DEPTH;
    }

    @Override
    public LaneWriter writer() {
        return writer;
    }

    @Override
    public boolean drain() {
        assert host.inLoop();
        try {
            return !corrupt && reader.drain();
        } catch (IOException e) {
            return giveUp(e);
        }
    }

    @Override
    public Exposure register(Segment segment) {
        assert host.inLoop();
        return exposures.register(segment);
    }

    @Override
    public void read(Read read) {
        peer.read(read);
    }

    @Override
    public Optional<Segment> map(long address, long key, int length) {
        return peer.map(address, key, length);
    }

    @Override
    public boolean accept(int type, ByteBuffer payload) throws IOException {
        assert host.inLoop();
        switch (type) {
            case Fetch.TYPE -> exposures.serve(payload);
            case Fetch.DATA_TYPE -> peer.acceptData(payload);
            case WriteGrant.TYPE -> peer.write(exposures.write(payload));
            case WriteGrant.WRITTEN_TYPE -> peer.acceptWritten(payload);
            case Retire.TYPE -> peer.accept(Retire.decode(payload));
            default -> {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        assert host.inLoop();
        outgoing.close();
        provider.remove(this);
        if (!new Ring(incomingMemory).isClosed()) {
            provider.sweepSoon();
        }
        exposures.close();
        peer.close();
        DroppedMappings.add(outgoingMemory);
        DroppedMappings.add(incomingMemory);
    }

    boolean poll() {
        assert host.inLoop();
        boolean room = roomWatch.poll();
        if (room) {
            host.writable();
        }
        try {
            if (corrupt || backoff.isPausing() || !reader.poll()) {
                return room;
            }
            if (reader.framesAtEnd() > 0) {
                backoff.caughtUp(reader.framesAtEnd());
            }
            return true;
        } catch (IOException e) {
            return giveUp(e);
        }
    }

    long prepareToSleep() {
        assert host.inLoop();
        if (corrupt) {
            return Long.MAX_VALUE;
        }
        long nap = backoff.napNanos();
        if (nap > 0) {
            return nap;
        }
        return reader.prepareToSleep() && roomWatch.prepareToSleep() ? Long.MAX_VALUE : 0;
    }

    void awake() {
        reader.awake();
        roomWatch.awake();
    }

    private boolean giveUp(IOException cause) {
        corrupt = true;
        host.fail(String.valueOf(cause.getMessage()));
        return true;
    }
}
