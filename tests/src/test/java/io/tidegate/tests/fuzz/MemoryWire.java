package io.tidegate.tests.fuzz;

import io.tidegate.spi.Frames;
import io.tidegate.spi.Wire;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/** A wire whose other end is the test. Its channel is only there to be watched, and is never connected. */
final class MemoryWire implements Wire {
    /** Whether the other end has stopped reading. */
    volatile boolean stalled;

    private final SocketChannel idle = SocketChannel.open(StandardProtocolFamily.UNIX);
    private final ByteArrayOutputStream written = new ByteArrayOutputStream();
    private ByteBuffer arrived = ByteBuffer.allocate(0);

    MemoryWire() throws IOException {
        idle.configureBlocking(false);
    }

    void arrive(byte[] bytes) {
        arrived = ByteBuffer.wrap(bytes);
    }

    /** Takes what has been written, and returns the frames of one type. */
    synchronized List<ByteBuffer> takeFrames(int type) {
        ByteBuffer all = Target.buffer(written.toByteArray());
        written.reset();
        List<ByteBuffer> frames = new ArrayList<>();
        for (int at = 0; at < all.limit(); at += Frames.padded(Frames.length(all.getLong(at)))) {
            if (Frames.type(all.getLong(at)) == type) {
                frames.add(all.slice(at, Frames.length(all.getLong(at))).order(all.order()));
            }
        }
        return frames;
    }

    @Override
    public int read(ByteBuffer target) {
        int count = Math.min(target.remaining(), arrived.remaining());
        target.put(arrived.array(), arrived.position(), count);
        arrived.position(arrived.position() + count);
        return count;
    }

    @Override
    public synchronized int write(ByteBuffer source) {
        byte[] bytes = new byte[stalled ? 0 : source.remaining()];
        source.get(bytes);
        written.writeBytes(bytes);
        return bytes.length;
    }

    @Override
    public long write(ByteBuffer[] sources, int count) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += write(sources[i]);
        }
        return total;
    }

    @Override
    public SelectableChannel channel() {
        return idle;
    }

    @Override
    public boolean finishConnect() {
        return true;
    }

    @Override
    public String localAddress() {
        return "here";
    }

    @Override
    public String peerAddress() {
        return "memory";
    }

    @Override
    public void close() throws IOException {
        idle.close();
    }
}
