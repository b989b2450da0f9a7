package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands in for the protocol at one end of a lane: it sends numbered frames, and checks every byte that it gets. */
final class End implements LaneHost {
    final AtomicInteger doorbells = new AtomicInteger();
    volatile Runnable onDoorbell = () -> {};
    volatile String failure;
    volatile int frames;
    volatile int messages;
    volatile int writables;
    volatile boolean flushRequested;
    Lane lane;
    int sent;

    /** Sends a frame of this length, and tells whether there was room. */
    boolean offer(int length) {
        try {
            ByteBuffer room = lane.writer().claim(Frames.padded(length));
            if (room == null) {
                return false;
            }
            for (int i = Frames.HEADER; i < length; i++) {
                room.put(room.position() + i, pattern(sent, i));
            }
            lane.writer().commit(Frames.header(length, 1, 0, sent++));
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flushIfRequested() {
        if (flushRequested) {
            flushRequested = false;
            try {
                lane.writer().flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    @Override
    public void receive(ByteBuffer buffer, int from, int to) {
        messages++;
        int at = from;
        while (at < to) {
            long header = buffer.getLong(at);
            boolean right = buffer.isDirect() && Frames.channel(header) == frames;
            for (int i = Frames.HEADER; right && i < Frames.length(header); i++) {
                right = buffer.get(at + i) == pattern(frames, i);
            }
            at += Frames.padded(Frames.length(header));
            if (!right || at > to) {
                fail("frame " + frames + " is wrong");
                return;
            }
            frames++;
        }
    }

    private static byte pattern(int frame, int index) {
        return (byte) (frame + index + (index >> 8));
    }

    @Override
    public void send(int type, ByteBuffer payload) {
        if (type != Ping.TYPE) {
            throw new AssertionError("a frame of the lane's own, of type " + type);
        }
    }

    @Override
    public boolean inLoop() {
        return true;
    }

    @Override
    public void requestFlush() {
        flushRequested = true;
    }

    @Override
    public void writable() {
        writables++;
    }

    @Override
    public void ringDoorbell() {
        doorbells.incrementAndGet();
        onDoorbell.run();
    }

    @Override
    public void fail(String reason) {
        if (failure == null) {
            failure = reason;
        }
    }
}
