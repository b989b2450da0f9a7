package io.tidegate.socket;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes frames to the wire: a lone one at once, a burst in batches, and granted bytes straight from their body.
 * Guarded by the connection's write lock, but for {@link #expectReply}.
 */
final class FrameWriter {
    /** Each write has a fixed cost, so a fast stream is written this much at a time. */
    static final int BATCH = 240 << 10;

    /** Room for the frames that follow a batch which the socket has not taken. */
    private static final int BEYOND_BATCH = 16 << 10;

    /** A few times the cost of a write: a sender that pauses this long gains nothing from batching. */
    static final long QUIET_NANOS = 20_000;

    private static final int PIECES_PER_FLUSH = 2;
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(Long.BYTES);

    private final Wire wire;
    private final LinkHost host;
    private final GrantQueue grants;
    private final LongSupplier nanoClock;
    private final int mostCapacity;

    /** Committed frames lie from {@link #start} to {@link #end}. */
    private ByteBuffer buffer = SocketBuffers.initial();

    private ByteBuffer window = buffer.duplicate();
    private int start;
    private int end;

    /** A DATA frame under way: the frames committed before it, its prefix, its views and its padding. */
    private final ByteBuffer[] parts = new ByteBuffer[GrantQueue.MOST_VIEWS + 3];

    private final ByteBuffer prefix =
            ByteBuffer.allocateDirect(RangeFrames.DATA_PREFIX).order(ByteOrder.LITTLE_ENDIAN);
    private int partCount;
    private int bytesBeforeData;
    private long dataLeft;

    private long lastWrite;
    private boolean flushRequested;
    private boolean claimRefused;

    /** The buffer could not grow, so batches stay as short as it is. */
    private boolean outOfMemory;

    /** The socket is full, perhaps in the middle of a DATA frame. Only {@link #flush} writes until that is over. */
    private boolean blocked;

    private volatile boolean replyExpected = true;

    FrameWriter(Wire wire, LinkHost host, GrantQueue grants, int longestFrame, LongSupplier nanoClock) {
        this.wire = wire;
        this.host = host;
        this.grants = grants;
        this.nanoClock = nanoClock;
        mostCapacity = BATCH + BEYOND_BATCH + longestFrame;
    }

    /** Something has arrived, so the next frame may be a reply that the peer waits for. Needs no lock. */
    void expectReply() {
        if (!replyExpected) {
            replyExpected = true;
        }
    }

    @Nullable
    ByteBuffer claim(int bytes) throws IOException {
        if (bytes > buffer.capacity() - end && !makeRoom(bytes)) {
            claimRefused = true;
            return null;
        }
        return buffer.clear().position(end);
    }

    void commit(long header) throws IOException {
        boolean first = start == end;
        buffer.clear().putLong(end, header);
        end += Frames.padded(Frames.length(header));
        if (blocked) {
            return;
        }
        // The clock is read for the first frame of a batch only.
        if (replyExpected || end - start >= BATCH || (first && nanoClock.getAsLong() - lastWrite >= QUIET_NANOS)) {
            replyExpected = false;
            // The next batch asks anew, which tells the loop that this one needed no help.
            flushRequested = false;
            writeFrames();
        } else {
            requestFlush();
        }
    }

    void flush() throws IOException {
        flushRequested = false;
        blocked = false;
        blockUnless(wire.flush());
        int unsent = end - start;
        for (int pieces = 0; !blocked && pieces < PIECES_PER_FLUSH && (dataLeft > 0 || beginData()); pieces++) {
            writeData();
        }
        if (!blocked && start < end) {
            writeFrames();
        }
        if (!blocked && !grants.isEmpty()) {
            host.flushWhenWritable();
        }
        if (claimRefused && end - start < unsent) {
            claimRefused = false;
            host.writable();
        }
    }

    private void requestFlush() {
        if (!flushRequested) {
            flushRequested = true;
            host.requestFlush();
        }
    }

    /** Unless the socket is full, less than a batch is waiting, so there is room for any frame. */
    private boolean makeRoom(int bytes) throws IOException {
        if (bytes > mostCapacity - BATCH) {
            throw new IllegalArgumentException("A frame of " + bytes + " bytes is too long for this link");
        }
        int from = SocketBuffers.aligned(start);
        int needed = end - from + bytes;
        if (needed > mostCapacity || (needed > buffer.capacity() && bytes <= buffer.capacity() && outOfMemory)) {
            return false;
        }
        if (needed > buffer.capacity()) {
            int capacity = Math.min(mostCapacity, Math.max(needed, 2 * buffer.capacity()));
            ByteBuffer larger = SocketBuffers.grow(buffer.clear(), from, end, capacity, bytes);
            if (larger == null) {
                outOfMemory = true;
                return false;
            }
            buffer = larger;
            window = buffer.duplicate();
        } else {
            buffer.clear().put(0, buffer, from, end - from);
        }
        start -= from;
        end -= from;
        return true;
    }

    private void writeFrames() throws IOException {
        consume(wire.write(window.limit(end).position(start)));
        wrote(start == end);
    }

    private boolean beginData() {
        GrantQueue.Piece piece = grants.next();
        if (piece == null) {
            return false;
        }
        RangeFrames.putDataPrefix(prefix, piece.id(), piece.offset(), piece.length());
        partCount = 1;
        parts[partCount++] = prefix;
        for (ByteBuffer view : piece.views()) {
            parts[partCount++] = view;
        }
        parts[partCount++] = ZEROS.slice(0, Frames.padded(piece.length()) - piece.length());
        bytesBeforeData = end - start;
        dataLeft = (long) RangeFrames.DATA_PREFIX + Frames.padded(piece.length());
        return true;
    }

    private void writeData() throws IOException {
        parts[0] = window.limit(start + bytesBeforeData).position(start);
        long written = wire.write(parts, partCount);
        int ofFrames = (int) Math.min(written, bytesBeforeData);
        consume(ofFrames);
        bytesBeforeData -= ofFrames;
        dataLeft -= written - ofFrames;
        if (dataLeft == 0) {
            // A view would keep its slab mapped.
            Arrays.fill(parts, 0, partCount, null);
        }
        wrote(dataLeft == 0);
    }

    private void consume(int bytes) {
        start += bytes;
        if (start == end) {
            start = 0;
            end = 0;
        }
    }

    private void wrote(boolean everything) throws IOException {
        lastWrite = nanoClock.getAsLong();
        blockUnless(everything && wire.flush());
    }

    private void blockUnless(boolean sent) {
        if (!sent) {
            blocked = true;
            host.flushWhenWritable();
        }
    }
}
