package io.tidegate.fabric.ofi;

import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Outbox;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.io.IOException;

/** A started lane: it joins the parts that do the work, and has no state of its own that changes. */
final class OfiLane implements Lane {
    private static final long CHUNK = 4 << 20;
    private static final int DEPTH = 4;

    /** Enough polls to empty any provider's queue, so that busy neighbours cannot make draining endless. */
    private static final int DRAIN_POLLS = 256;

    private final Port port;
    private final Switchboard.Line line;
    private final Traffic traffic;
    private final Batcher batcher;
    private final int piggybackLimit;

    OfiLane(Port port, Switchboard.Line line, Traffic traffic, Route route, LaneHost host, int piggybackLimit) {
        this.port = port;
        this.line = line;
        this.traffic = traffic;
        this.piggybackLimit = piggybackLimit;
        batcher = new Batcher(traffic, host, route.messageBytes(), Frames.longest(piggybackLimit));
        traffic.start(host);
        line.start(host, batcher::heard);
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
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
    public Outbox outbox() {
        return batcher;
    }

    @Override
    public boolean drain() {
        long before = line.delivered();
        int polls = 0;
        while (polls < DRAIN_POLLS && port.poll(true)) {
            polls++;
        }
        return line.delivered() != before;
    }

    @Override
    public Exposure register(Segment segment) throws IOException {
        return SlabExposure.of(port, segment);
    }

    @Override
    public void read(Read read) {
        traffic.read(read);
        port.completeReads();
    }

    @Override
    public void close() {
        line.close();
        traffic.close(batcher.takeOpenMessage());
        port.completeReads();
    }
}
