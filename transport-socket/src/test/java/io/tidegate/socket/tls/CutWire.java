package io.tidegate.socket.tls;

import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.Random;

/** One end of a socket in memory, which holds little and cuts reads and writes at random. */
public final class CutWire implements Wire {
    private final ByteBuffer in;
    private final ByteBuffer out;
    private final Random random;
    private final int most;
    private CutWire peer;
    private volatile boolean closed;

    private CutWire(ByteBuffer in, ByteBuffer out, long seed, int most) {
        this.in = in;
        this.out = out;
        this.random = new Random(seed);
        this.most = most;
    }

    /** An end whose calls move from 0 to {@code most} bytes, or all that they can if that is 0. */
    public static CutWire pair(int capacity, int most) {
        ByteBuffer there = ByteBuffer.allocate(capacity);
        ByteBuffer back = ByteBuffer.allocate(capacity);
        var near = new CutWire(back, there, most, most);
        near.peer = new CutWire(there, back, -most, most);
        near.peer.peer = near;
        return near;
    }

    public CutWire peer() {
        return peer;
    }

    /** What a selector would say. */
    public boolean isReadable() {
        synchronized (in) {
            return in.position() > 0 || peer.closed;
        }
    }

    public boolean isWritable() {
        synchronized (out) {
            return out.hasRemaining();
        }
    }

    /** The bytes on their way to this end, which lie before the position. */
    ByteBuffer inFlight() {
        return in;
    }

    @Override
    public int read(ByteBuffer target) {
        synchronized (in) {
            if (peer.closed && in.position() == 0) {
                return -1;
            }
            int count = move(in.flip(), target);
            in.compact();
            return count;
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        if (peer.closed) {
            throw new IOException("Broken pipe");
        }
        synchronized (out) {
            return move(source, out);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int count) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SelectableChannel channel() {
        throw new UnsupportedOperationException();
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
        return "there";
    }

    @Override
    public void close() {
        closed = true;
    }

    private int move(ByteBuffer from, ByteBuffer to) {
        int count = Math.min(from.remaining(), to.remaining());
        count = most == 0 ? count : Math.min(count, random.nextInt(most + 1));
        to.put(from.slice(from.position(), count));
        from.position(from.position() + count);
        return count;
    }
}
