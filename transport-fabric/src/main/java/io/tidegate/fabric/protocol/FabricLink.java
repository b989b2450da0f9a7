package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a connection to a lane. The core's frames, PIGGYBACK, REQUEST and RESPONSE among them, pass straight
 * through. Bodies are exposed to the peer, and read by the pull thread.
 * Its threads are those of {@link Link} and {@link LaneHost}.
 */
final class FabricLink implements Link, LaneHost {
    private final LinkHost host;
    private final Lane lane;
    private final LaneWriter writer;
    private final PullThread pulls;
    private final ChunkReader reader;
    private final Consumer<FabricLink> onClose;
    private boolean broken;
    private boolean closed;

    FabricLink(LinkHost host, Provider provider, LaneSetup setup, PullThread pulls, Consumer<FabricLink> onClose) {
        this.host = host;
        this.onClose = onClose;
        lane = setup.start(this);
        writer = lane.writer();
        this.pulls = pulls;
        reader = new ChunkReader(provider, lane, pulls);
    }

    @Override
    public int piggybackLimit() {
        return lane.piggybackLimit();
    }

    @Override
    public Optional<String> device() {
        return lane.device();
    }

    @Override
    public @Nullable ByteBuffer claim(int bytes) throws IOException {
        return writer.claim(bytes);
    }

    @Override
    public void commit(long header) throws IOException {
        writer.commit(header);
    }

    @Override
    public void flush() throws IOException {
        writer.flush();
    }

    @Override
    public ExportedBody export(long id, Body body) throws IOException {
        assert host.inLoop();
        return ExposedBody.of(body, lane);
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) throws IOException {
        assert host.inLoop();
        pulls.start();
        return new RemoteBody(BodyLocator.decode(locator, length), this, reader, lane);
    }

    /** Ends a pull that the pull thread is done with. */
    void finishPull(PullChunk last) {
        assert host.inLoop();
        if (closed) {
            return;
        }
        // A CANCEL that was sent before the last chunk was read may still be waiting in the lane.
        lane.drain();
        String failure = RemoteBody.of(last).failure;
        if (Read.SENDER_GONE.equals(failure)) {
            // The lifeline may be slower to tell. If only this event failed, later ones would overtake its resending.
            host.fail(Read.SENDER_GONE);
        }
        last.finishPull(failure);
    }

    @Override
    public boolean poll() {
        return lane.drain();
    }

    @Override
    public void beat(long nanos) {
        lane.beat(nanos);
    }

    @Override
    public void close() {
        assert host.inLoop();
        broken = true;
        closed = true;
        onClose.accept(this);
        reader.close();
        lane.close();
    }

    @Override
    public void receive(ByteBuffer frames, int from, int to) {
        assert host.inLoop();
        int next = from;
        while (next < to && !broken) {
            next = host.receive(frames, next, to);
            if (next < to) {
                next = takeOwn(frames, next, to);
            }
        }
    }

    @Override
    public void send(int type, ByteBuffer payload) {
        host.send(type, Frames.CRITICAL, payload);
    }

    @Override
    public boolean inLoop() {
        return host.inLoop();
    }

    @Override
    public void requestFlush() {
        host.requestFlush();
    }

    @Override
    public void writable() {
        host.writable();
    }

    @Override
    public void ringDoorbell() {
        host.ringDoorbell();
    }

    @Override
    public void fail(String reason) {
        host.fail(reason);
    }

    /** Takes the frame that the core left, and returns the index of the next. */
    private int takeOwn(ByteBuffer frames, int at, int to) {
        try {
            long header = to - at < Frames.HEADER ? 0 : frames.getLong(at);
            int length = Frames.length(header);
            if (Frames.type(header) < Frames.FIRST_TRANSPORT_TYPE
                    || length < Frames.HEADER
                    || length > Frames.CONTROL_LIMIT
                    || Frames.padded(length) > to - at) {
                throw new IOException("a frame of type " + Frames.type(header) + " that claims " + length
                        + " bytes, where " + (to - at) + " had arrived");
            }
            dispatch(header, frames.slice(at + Frames.HEADER, length - Frames.HEADER));
            return at + Frames.padded(length);
        } catch (IOException e) {
            broken = true;
            host.fail("the peer broke the fabric protocol: it sent " + e.getMessage());
            return to;
        }
    }

    private void dispatch(long header, ByteBuffer payload) throws IOException {
        payload.order(ByteOrder.LITTLE_ENDIAN);
        int type = Frames.type(header);
        if (!lane.accept(type, payload) && (Frames.flags(header) & Frames.CRITICAL) != 0) {
            throw new IOException("a critical frame of the unknown type " + type + "; is it a newer version?");
        }
    }
}
