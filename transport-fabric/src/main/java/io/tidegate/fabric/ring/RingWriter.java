package io.tidegate.fabric.ring;

import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The writing end of a ring. It belongs to whoever holds the connection's write lock. */
public final class RingWriter implements LaneWriter {

    private final Ring ring;
    private final int capacity;
    private final ByteBuffer frames;
    private final ByteBuffer room;
    private final WakePosition readerAlarm;
    private final RoomWatch watch;
    private final Runnable doorbell;

    /** The position of index 0 in this lap. */
    private long lap;

    private int index;

    /** Frames may end here, as far as is known: the word at this index is free too, for the zero that follows them. */
    private int limit;

    /**
     * Takes the writing end of a new ring.
     *
     * @param watch is told when the ring is full
     * @param doorbell wakes the reader
     */
    public RingWriter(Ring ring, RoomWatch watch, Runnable doorbell) {
        this.ring = ring;
        this.watch = watch;
        this.doorbell = doorbell;
        capacity = ring.capacity();
        frames = ring.frames();
        room = ring.frames();
        readerAlarm = ring.readerAlarm();
    }

    @Override
    public @Nullable ByteBuffer claim(int bytes) throws IOException {
        return bytes <= limit - index || findRoom(bytes) ? room.position(index) : null;
    }

    @Override
    public void commit(long header) {
        int at = index;
        int next = at + Frames.padded(Frames.length(header));
        index = next;
        frames.putLong(next, 0);
        Ring.WORD.setRelease(frames, at, header);
        if (readerAlarm.goesOff(lap + next)) {
            doorbell.run();
        }
    }

    /** Returns where the next frame goes. Any thread may ask, and may get a stale answer. */
    public long index() {
        return index;
    }

    private boolean findRoom(int bytes) throws IOException {
        if (bytes > capacity / 4 - Frames.HEADER) {
            throw new IOException("a frame of " + bytes + " bytes is too long for a ring of " + capacity);
        }
        long written = lap + index;
        long read = ring.readPosition();
        long unread = written - read;
        if (unread < 0 || unread > capacity - Frames.HEADER || read % Frames.HEADER != 0) {
            throw new IOException(
                    "the shared ring is corrupt: the peer claims to have read " + read + " of " + written + " bytes");
        }
        long end = read + capacity - Frames.HEADER;
        boolean wraps = index + bytes > capacity - Frames.HEADER;
        if ((wraps ? lap + capacity : written) + bytes > end) {
            // Waiting for half of the ring, not for this frame alone, keeps the two ends off each other's cache lines.
            watch.await(written - capacity / 2);
            return false;
        }
        if (wraps) {
            frames.putLong(0, 0);
            Ring.WORD.setRelease(frames, index, Ring.WRAP);
            lap += capacity;
            index = 0;
        }
        limit = (int) Math.min(end - lap, capacity - Frames.HEADER);
        room.limit(limit);
        return true;
    }
}
