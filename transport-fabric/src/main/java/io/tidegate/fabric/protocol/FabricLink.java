package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Outbox;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins a connection to a lane. The core's frames, inline events among them, pass straight through; the protocol's own
 * go to the sender or the receiver. Its threads are those of {@link Link} and {@link LaneHost}.
 */
final class FabricLink implements Link, LaneHost {
    private final LinkHost host;
    private final Lane lane;
    private final Outbox outbox;
    private final Sender sender;
    private final Receiver receiver;
    private final Consumer<FabricLink> onClose;
    private boolean broken;

    FabricLink(LinkHost host, Provider provider, LaneSetup setup, PullThread pulls, Consumer<FabricLink> onClose) {
        this.host = host;
        this.onClose = onClose;
        lane = setup.start(this);
        outbox = lane.outbox();
        sender = new Sender(host, lane);
        receiver = new Receiver(host, lane, pulls, new Reader(provider, lane, pulls));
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
        return outbox.claim(bytes);
    }

    @Override
    public void commit(long header) throws IOException {
        outbox.commit(header);
    }

    @Override
    public void flush() throws IOException {
        outbox.flush();
    }

    @Override
    public void offer(Offer offer) throws IOException {
        sender.offer(offer);
    }

    @Override
    public void cancel(Offer offer) {
        sender.cancel(offer);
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
        broken = true;
        onClose.accept(this);
        receiver.close();
        sender.close();
        lane.close();
    }

    @Override
    public void receive(ByteBuffer frames, int from, int to) {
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
        switch (type) {
            case Request.TYPE -> receiver.accept(Request.decode(payload));
            case Response.TYPE -> sender.accept(Response.decode(payload));
            case Cancel.TYPE -> receiver.accept(Cancel.decode(payload));
            default -> {
                boolean known = type >= FIRST_PROVIDER_TYPE && lane.accept(type, payload);
                if (!known && (Frames.flags(header) & Frames.CRITICAL) != 0) {
                    throw new IOException("a critical frame of the unknown type " + type + "; is it a newer version?");
                }
            }
        }
    }
}
