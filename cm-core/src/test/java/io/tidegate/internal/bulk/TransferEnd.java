package io.tidegate.internal.bulk;

import io.tidegate.Peer;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.ManualLoop;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.Body;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Slab;
import io.tidegate.spi.Terms;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One manager with one connection. The test is its loop, its transport and its channel. */
final class TransferEnd implements TransferHost, Link, Carrier, MemorySupplier, PullSource, Peer {
    static final int CHUNK = 100;
    static final int MEMORY = 1000;

    final ManualLoop loop = new ManualLoop();
    final Queue<Runnable> mappings = new ArrayDeque<>();
    final BulkTransfers bulk = BulkTransfers.create(
            loop,
            Schedule.from(AttrList.empty()),
            new PullTrace(Optional.empty()),
            mappings::add,
            MEMORY,
            List.of(this));
    final ConnectionTransfers transfers = new ConnectionTransfers(bulk, this, this);

    /** The frames that the peer has yet to read. */
    final Deque<ByteBuffer> sent = new ArrayDeque<>();

    final List<IncomingBody> announced = new ArrayList<>();
    final List<ByteBuffer> heads = new ArrayList<>();

    /** What the core told the transport, in order. */
    final List<String> calls = new ArrayList<>();

    int slabsMapped;

    @Nullable
    IOException exportFailure;

    boolean open = true;

    private final ConnectionWriter writer = new ConnectionWriter(loop, calls::add, calls::add);
    private final ByteBuffer room =
            ByteBuffer.allocateDirect(Frames.CONTROL_LIMIT).order(ByteOrder.LITTLE_ENDIAN);

    TransferEnd() {
        writer.open(this);
        transfers.start();
    }

    /** Reads what the peer has sent. */
    void hear(TransferEnd peer) {
        for (ByteBuffer bytes = peer.sent.poll(); bytes != null; bytes = peer.sent.poll()) {
            Frame frame = new Frame().wrap(bytes, 0, bytes.getLong(0));
            if (FrameType.isAboutTransfers(frame.type())) {
                transfers.control(frame);
            }
        }
    }

    /** Runs all jobs, and all mapping of memory. */
    void settle() {
        while (loop.turn() || !mappings.isEmpty()) {
            loop.outside(Objects.requireNonNullElse(mappings.poll(), () -> {}));
        }
    }

    @Nullable
    PullChunk nextChunk() {
        return bulk.pulls().next(this);
    }

    List<Integer> sentTypes() {
        return sent.stream()
                .map(frame -> Frames.type(frame.getLong(0)))
                .filter(FrameType::isAboutTransfers)
                .toList();
    }

    void disconnect() {
        open = false;
        writer.close();
        transfers.closing();
        transfers.closed();
    }

    @Override
    public void announce(ByteBuffer head, IncomingBody body) {
        heads.add(head);
        announced.add(body);
    }

    @Override
    public ExportedBody export(long id, Body body) throws IOException {
        if (exportFailure != null) {
            throw exportFailure;
        }
        return new ExportedBody() {
            @Override
            public void stopSending() {
                calls.add("stopSending");
            }

            @Override
            public void release() {
                calls.add("release");
            }

            @Override
            public void abandon() {
                calls.add("abandon");
            }
        };
    }

    @Override
    public void sendingStopped() {
        calls.add("sendingStopped");
    }

    @Override
    public void linkFailed(Exception cause) {
        calls.add("linkFailed");
    }

    @Override
    public void commit(long header) {
        int length = Frames.length(header);
        sent.add(ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, room, 0, length)
                .putLong(0, header));
    }

    @Override
    public Slab allocate(int bytes, boolean outgoing) {
        if (loop.inLoop()) {
            throw new AssertionError("memory was mapped in the loop");
        }
        slabsMapped++;
        return new Slab(ByteBuffer.allocateDirect(bytes));
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) {
        return this;
    }

    @Override
    public long preferredChunk() {
        return CHUNK;
    }

    @Override
    public int depth() {
        return 2;
    }

    @Override
    public ByteBuffer claim(int bytes) {
        return room;
    }

    @Override
    public int piggybackLimit() {
        return 0;
    }

    @Override
    public boolean poll() {
        return false;
    }

    @Override
    public void close() {}

    @Override
    public void pullsChanged() {}

    @Override
    public LinkSetup prepare(String provider, Terms terms) {
        throw new AssertionError("the link is there already");
    }

    @Override
    public Peer peer() {
        return this;
    }

    @Override
    public String who() {
        return name();
    }

    @Override
    public String name() {
        return "peer";
    }

    @Override
    public String id() {
        return name();
    }

    @Override
    public String address() {
        return name();
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Carrier carrier() {
        return this;
    }

    @Override
    public ConnectionWriter writer() {
        return writer;
    }

    @Override
    public boolean isOpen() {
        return open;
    }
}
