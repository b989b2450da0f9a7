package io.tidegate.socket;

import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.util.function.IntSupplier;

/** A real wire that counts its system calls, and can cut them short as a crowded network does. */
final class CountingWire implements Wire {
    int reads;
    int writes;
    long bytesWritten;
    IntSupplier mostPerCall = () -> Integer.MAX_VALUE;

    private final Wire wire;

    CountingWire(Wire wire) {
        this.wire = wire;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        reads++;
        int bytes = wire.read(front(target, mostPerCall.getAsInt()));
        target.position(target.position() + Math.max(0, bytes));
        return bytes;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        return (int) write(new ByteBuffer[] {source}, 1);
    }

    @Override
    public long write(ByteBuffer[] sources, int count) throws IOException {
        writes++;
        ByteBuffer[] fronts = new ByteBuffer[count];
        int left = mostPerCall.getAsInt();
        for (int i = 0; i < count; i++) {
            fronts[i] = front(sources[i], left);
            left -= fronts[i].remaining();
        }
        long bytes = wire.write(fronts, count);
        for (int i = 0; i < count; i++) {
            sources[i].position(sources[i].position() + fronts[i].position());
        }
        bytesWritten += bytes;
        return bytes;
    }

    @Override
    public boolean hasUnread() {
        return wire.hasUnread();
    }

    @Override
    public boolean flush() throws IOException {
        return wire.flush();
    }

    @Override
    public SelectableChannel channel() {
        return wire.channel();
    }

    @Override
    public boolean finishConnect() throws IOException {
        return wire.finishConnect();
    }

    @Override
    public String localAddress() {
        return wire.localAddress();
    }

    @Override
    public String peerAddress() {
        return wire.peerAddress();
    }

    @Override
    public void close() throws IOException {
        wire.close();
    }

    private static ByteBuffer front(ByteBuffer buffer, int most) {
        return buffer.slice(buffer.position(), Math.min(most, buffer.remaining()));
    }
}
