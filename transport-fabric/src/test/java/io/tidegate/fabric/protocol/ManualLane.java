package io.tidegate.fabric.protocol;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.Terms;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A provider with one lane, whose reads end when the test says so and, like some real ones, check no key. */
final class ManualLane implements Provider, LaneSetup, Lane, LaneWriter {
    static final int CHUNK = 1000;

    final Queue<Read> posted = new ConcurrentLinkedQueue<>();
    ManualLane peer;
    volatile boolean completesReads = true;
    int registrations;

    private final Queue<ByteBuffer> inbox = new ConcurrentLinkedQueue<>();
    private final Slab word = new Slab(ByteBuffer.allocateDirect(Long.BYTES).putLong(0, -1));
    private final List<Segment> everExposed = new CopyOnWriteArrayList<>(List.of(new Segment(word, 0, Long.BYTES)));
    private LaneHost host;
    private ByteBuffer claimed;

    void complete(Read read) {
        Segment source = peer.everExposed.get((int) read.key());
        read.target()
                .view()
                .put(source.view().slice((int) read.address(), read.target().length()));
        read.complete(null);
    }

    @Override
    public boolean reap() {
        Read read = completesReads ? posted.poll() : null;
        if (read != null) {
            complete(read);
        }
        return read != null;
    }

    @Override
    public void read(Read read) {
        posted.add(read);
    }

    @Override
    public Guard guard() {
        return new Guard(0, 0, -1);
    }

    @Override
    public Exposure register(Segment segment) {
        registrations++;
        everExposed.add(segment);
        long key = everExposed.size() - 1;
        return new Exposure() {
            @Override
            public long address() {
                return 0;
            }

            @Override
            public long key() {
                return key;
            }

            @Override
            public void release() {
                registrations--;
            }
        };
    }

    @Override
    public ByteBuffer claim(int bytes) {
        claimed = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return claimed;
    }

    @Override
    public void commit(long header) {
        peer.inbox.add(claimed.putLong(0, header));
    }

    @Override
    public boolean drain() {
        boolean any = !inbox.isEmpty();
        for (ByteBuffer frame = inbox.poll(); frame != null; frame = inbox.poll()) {
            host.receive(frame, 0, frame.capacity());
        }
        return any;
    }

    @Override
    public boolean poll() {
        return drain();
    }

    @Override
    public int piggybackLimit() {
        return Frames.CONTROL_LIMIT;
    }

    @Override
    public long chunkSize() {
        return CHUNK;
    }

    @Override
    public int depth() {
        return 4;
    }

    @Override
    public LaneWriter writer() {
        return this;
    }

    @Override
    public LaneSetup prepare(Terms terms) {
        return this;
    }

    @Override
    public AttrList offer() {
        return AttrList.empty();
    }

    @Override
    public Lane start(LaneHost laneHost) {
        host = laneHost;
        return this;
    }

    @Override
    public long prepareToSleep() {
        return 0;
    }

    @Override
    public void attach(AttrList peerOffer) {}

    @Override
    public void abandon() {}

    @Override
    public void check() {}

    @Override
    public void awake() {}

    @Override
    public void close() {
        word.buffer().putLong(0, 0);
    }
}
