package io.tidegate.socket;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads frames from the wire: in batches through a buffer, and bodies straight into their target. The loop owns it. */
final class FrameReader {
    private static final int LARGEST_BATCH = 128 << 10;
    private static final int BYTES_PER_POLL = 1 << 20;
    private static final int READS_PER_POLL = 8;

    /** A shorter run of a body is cheaper to copy than to read by itself. */
    private static final int SHORTEST_DIRECT_READ = 8 << 10;

    private final Wire wire;
    private final LinkHost host;
    private final GrantQueue grants;
    private final GrantedChunks chunks;
    private final int longestFrame;
    private final Runnable onArrival;

    /** Unread bytes lie from {@link #start} to {@link #end}, at their offset in the stream modulo 8. */
    private ByteBuffer buffer = SocketBuffers.initial();

    private ByteBuffer window = buffer.duplicate();
    private int start;
    private int end;

    /** The room that the frame at {@link #start} needs, if only part of it has arrived. */
    private int needed;

    /** Whether the last read took all the room there was. */
    private boolean filled;

    /** The buffer could not grow, so batches stay as short as it is. */
    private boolean outOfMemory;

    /** One DATA frame is often followed by another, so the next read is short, to leave its body in the socket. */
    private boolean afterData;

    /** The pull whose DATA frame is arriving. */
    private GrantedChunks.@Nullable Incoming incoming;

    private int dataLeft;

    FrameReader(
            Wire wire, LinkHost host, GrantQueue grants, GrantedChunks chunks, int longestFrame, Runnable onArrival) {
        this.wire = wire;
        this.host = host;
        this.grants = grants;
        this.chunks = chunks;
        this.longestFrame = longestFrame;
        this.onArrival = onArrival;
    }

    /**
     * Stops at the first read that comes up short: asking again would only find the socket empty. It leaves nothing
     * inside the wire, where no selector would see it.
     */
    boolean poll() throws IOException {
        assert host.inLoop();
        int total = 0;
        int reads = 0;
        do {
            total += incoming == null ? readFrames() : readBody(incoming);
        } while ((filled && total < BYTES_PER_POLL && ++reads < READS_PER_POLL) || wire.hasUnread());
        return total > 0;
    }

    private int readBody(GrantedChunks.Incoming pull) throws IOException {
        Segment run = pull.nextRun(dataLeft);
        if (run.length() < SHORTEST_DIRECT_READ) {
            return readFrames();
        }
        int bytes = read(run.view());
        if (bytes > 0) {
            start = (start + bytes) % Long.BYTES;
            end = start;
            landed(pull, bytes);
        }
        return bytes;
    }

    private int readFrames() throws IOException {
        int limit = afterData ? Math.min(buffer.capacity(), end + SocketBuffers.INITIAL) : buffer.capacity();
        int bytes = read(window.limit(limit).position(end));
        if (bytes > 0) {
            end += bytes;
            boolean full = end == buffer.capacity() && !afterData;
            afterData = false;
            parse();
            makeRoom(full);
        }
        return bytes;
    }

    private int read(ByteBuffer target) throws IOException {
        int bytes = wire.read(target);
        if (bytes < 0) {
            throw new EOFException("The peer closed the socket");
        }
        filled = !target.hasRemaining();
        if (bytes > 0) {
            onArrival.run();
        }
        return bytes;
    }

    private void parse() throws IOException {
        needed = 0;
        while (start < end && needed == 0) {
            GrantedChunks.Incoming pull = incoming;
            if (pull != null) {
                Segment run = pull.nextRun(Math.min(dataLeft, end - start));
                run.slab().buffer().put(run.offset(), buffer, start, run.length());
                start += run.length();
                landed(pull, run.length());
            } else if (start != SocketBuffers.aligned(start)) {
                // The padding of a DATA frame.
                start = Math.min(end, Frames.padded(start));
            } else if (end - start < Frames.HEADER) {
                needed = Frames.HEADER;
            } else {
                parseFrame(buffer.getLong(start));
            }
        }
    }

    private void parseFrame(long header) throws IOException {
        int length = Frames.length(header);
        int room = Frames.padded(length);
        if (RangeFrames.isData(header)) {
            beginData(length);
        } else if (length < Frames.HEADER || room > longestFrame) {
            throw RangeFrames.violation(
                    "a frame of " + length + " bytes, where " + Frames.HEADER + " to " + longestFrame + " are allowed");
        } else if (room > end - start) {
            needed = room;
        } else if (Frames.type(header) >= Frames.FIRST_TRANSPORT_TYPE) {
            if (RangeFrames.read(buffer, start, grants)) {
                // A requested flush would wait for a pause in the other frames, and leave the socket idle meanwhile.
                host.flushWhenWritable();
            }
            start += room;
        } else {
            int next = host.receive(buffer, start, SocketBuffers.aligned(end));
            if (next <= start) {
                throw new IllegalStateException("The core left a whole frame of type " + Frames.type(header));
            }
            start = next;
        }
    }

    private void beginData(int length) throws IOException {
        if (end - start < RangeFrames.DATA_PREFIX) {
            needed = RangeFrames.DATA_PREFIX;
            return;
        }
        incoming = RangeFrames.readDataPrefix(buffer, start, chunks);
        dataLeft = length - RangeFrames.DATA_PREFIX;
        start += RangeFrames.DATA_PREFIX;
    }

    private void landed(GrantedChunks.Incoming pull, int bytes) {
        dataLeft -= bytes;
        if (dataLeft == 0) {
            incoming = null;
            afterData = true;
        }
        pull.landed(bytes);
    }

    /** Moves what is left of a frame to the front, and grows the buffer if that frame or the traffic needs it. */
    private void makeRoom(boolean full) throws IOException {
        int from = SocketBuffers.aligned(start);
        int capacity = buffer.capacity();
        ByteBuffer larger = null;
        if (needed > capacity || (full && capacity < LARGEST_BATCH && !outOfMemory)) {
            capacity = Math.min(Math.max(needed, 2 * capacity), Math.max(longestFrame, LARGEST_BATCH));
            larger = SocketBuffers.grow(buffer, from, end, capacity, needed);
            outOfMemory = larger == null;
        }
        if (larger != null) {
            buffer = larger;
            window = buffer.duplicate();
        } else if (from > 0 && start < end) {
            buffer.put(0, buffer, from, end - from);
        }
        start -= from;
        end -= from;
        // The rest of a frame that has begun is best read in one call.
        afterData &= needed <= RangeFrames.DATA_PREFIX;
    }
}
