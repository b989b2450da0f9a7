package io.tidegate.fabric.ring;

import io.tidegate.spi.Frames;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A ring's layout: a page of control words, each on cache lines of its own, and then the frames. Thread-safe.
 *
 * <p>There is no shared write position. The word after the last frame is always zero, and the reader polls it, so a
 * frame and the news of it travel in the same cache line. A <i>position</i> counts bytes since the ring was made.
 */
public final class Ring {

    static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Stands in place of a header where the next frame is at the ring's start. No frame is this short. */
    static final long WRAP = 1;

    // The bytes before the first of these are left to whoever made the ring.
    private static final int READ_POSITION = 128;
    private static final int READER_ALARM = 256;
    private static final int WRITER_ALARM = 384;
    private static final int CLOSED = 512;
    private static final int CONTROL = 4096;

    private final ByteBuffer memory;

    /** Takes direct memory of {@link #size} bytes, which was zero when the ring was made. */
    public Ring(ByteBuffer memory) {
        this.memory = memory;
    }

    /** Returns the size of a ring with at least this capacity. A half-empty one has room for the longest frame. */
    public static int size(int leastCapacity, int longestFrame) {
        int capacity = Math.max(leastCapacity, 4 * (longestFrame + Frames.HEADER));
        return CONTROL + ((capacity + 15) & ~15);
    }

    /** Records that the writer has gone. */
    public void close() {
        WORD.setVolatile(memory, CLOSED, 1L);
    }

    /** Returns whether the writer had gone, after all that this thread has read so far. */
    public boolean isClosed() {
        VarHandle.acquireFence();
        return (long) WORD.getVolatile(memory, CLOSED) != 0;
    }

    int capacity() {
        return memory.capacity() - CONTROL;
    }

    /** Returns a new view of the frames. */
    ByteBuffer frames() {
        return memory.slice(CONTROL, capacity()).order(ByteOrder.LITTLE_ENDIAN);
    }

    long readPosition() {
        return (long) WORD.getVolatile(memory, READ_POSITION);
    }

    void publishReadPosition(long position) {
        WORD.setRelease(memory, READ_POSITION, position);
    }

    WakePosition readerAlarm() {
        return new WakePosition(memory, READER_ALARM);
    }

    WakePosition writerAlarm() {
        return new WakePosition(memory, WRITER_ALARM);
    }
}
