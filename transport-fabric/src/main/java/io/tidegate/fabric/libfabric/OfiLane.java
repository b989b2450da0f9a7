package io.tidegate.fabric.libfabric;

import io.tidegate.attr.Units;
import io.tidegate.fabric.fetch.Fetch;
import io.tidegate.fabric.fetch.FetchServer;
import io.tidegate.fabric.fetch.Fetcher;
import io.tidegate.fabric.fetch.GrantedTargets;
import io.tidegate.fabric.fetch.WriteGrant;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.fabric.provider.Move;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/** A started lane: it joins the parts that do the work. Its threads are those of {@link Lane}. */
final class OfiLane implements Lane {
    private static final long CHUNK = 4 << 20;
    private static final int DEPTH = 4;

    /** Enough polls to empty any provider's queue, so that busy neighbours cannot make draining endless. */
    private static final int DRAIN_POLLS = 256;

    /** The address of a segment that is not registered, and so must be fetched. No real one has the top bit. */
    private static final long UNREGISTERED = Long.MIN_VALUE;

    private final FabricPort port;
    private final LaneDemultiplexer.Entry entry;
    private final LaneOperations operations;
    private final LaneRoute route;
    private final LaneHost host;
    private final Batcher batcher;
    private final Fetcher fetcher;
    private final FetchServer fetches;
    private final GrantedTargets targets;
    private final Heartbeat heartbeat;
    private final Heartbeat portHeartbeat;
    private final int piggybackLimit;
    private final AtomicBoolean failed = new AtomicBoolean();

    OfiLane(
            FabricPort port,
            LaneDemultiplexer.Entry entry,
            LaneOperations operations,
            LaneRoute route,
            LaneHost host,
            int piggybackLimit) {
        this.port = port;
        this.entry = entry;
        this.operations = operations;
        this.route = route;
        this.host = host;
        this.piggybackLimit = piggybackLimit;
        batcher = new Batcher(operations, host, route.messageBytes(), Frames.longest(piggybackLimit));
        fetcher = new Fetcher(host);
        fetches = new FetchServer(host);
        targets = new GrantedTargets(host, fetcher, target -> WritableRegion.of(port, route.peer(), target));
        heartbeat = new Heartbeat(route.patience());
        portHeartbeat = new Heartbeat(route.patience());
    }

    void start() {
        port.lock().enter();
        try {
            port.addresses().heardFrom(route.peer());
        } finally {
            port.lock().leave();
        }
        operations.start(host, this::fail);
        entry.start(host, batcher::heard, this::fail);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public Optional<String> device() {
        return port.isShm()
                ? Optional.empty()
                : Optional.of(port.endpoint().traits().device());
    }

    @Override
    public long chunkSize() {
        return port.isShm() ? CHUNK / 4 : CHUNK;
    }

    @Override
    public int depth() {
        return DEPTH;
    }

    @Override
    public LaneWriter writer() {
        return batcher;
    }

    @Override
    public boolean drain() {
        assert host.inLoop();
        long before = entry.delivered();
        int polls = 0;
        while (polls < DRAIN_POLLS && port.poll(true)) {
            polls++;
        }
        return entry.delivered() != before;
    }

    @Override
    public Exposure register(Segment segment) throws IOException {
        assert host.inLoop();
        Exposure registered = route.move() == Move.READ ? SlabExposure.of(port, segment) : null;
        return registered != null ? registered : fetches.expose(segment, UNREGISTERED, 0);
    }

    @Override
    public void read(Read read) {
        if (route.move() == Move.WRITE) {
            targets.grant(read);
        } else if ((read.address() & UNREGISTERED) != 0) {
            fetcher.fetch(read);
        } else {
            operations.read(read);
            port.reads().report();
        }
    }

    @Override
    public Guard guard() {
        return route.move() == Move.READ ? operations.guard() : Guard.NONE; // An answer to a grant is its own proof.
    }

    @Override
    public boolean accept(int type, ByteBuffer payload) throws IOException {
        assert host.inLoop();
        switch (type) {
            case Fetch.TYPE -> fetches.serve(payload);
            case Fetch.DATA_TYPE -> fetcher.accept(payload);
            case WriteGrant.TYPE -> {
                operations.read(fetches.write(payload));
                port.wakeLoop();
            }
            case WriteGrant.WRITTEN_TYPE -> targets.accept(payload);
            default -> {
                return type == Ping.TYPE;
            }
        }
        return true;
    }

    @Override
    public void beat(long nanos) {
        assert host.inLoop();
        boolean portIsDeaf = portHeartbeat.findsSilence(port.demultiplexer().messages(), nanos);
        // On a slow link the peer's messages may queue behind what is being read from it.
        if (heartbeat.findsSilence(entry.delivered() + operations.readsCompleted(), nanos)) {
            fail(port.label() + ": nothing has come over the fabric for "
                    + Units.formatDuration(Duration.ofNanos(route.patience())) + ", though the peer is alive"
                    + port.lastStrayError() + "; " + port.profile().advice());
            if (portIsDeaf) {
                port.replaceDeaf();
            }
        } else if (heartbeat.needsPing(operations.lastPost())) {
            host.send(Ping.TYPE, ByteBuffer.allocate(0));
        }
    }

    @Override
    public void close() {
        assert host.inLoop();
        entry.close();
        fetcher.close();
        targets.close();
        operations.close(batcher.takeOpenMessage());
        port.reads().report();
    }

    private void fail(String reason) {
        if (failed.compareAndSet(false, true)) {
            port.failedPeers().note(route.address(), reason, System.nanoTime());
        }
        host.fail(reason);
    }
}
