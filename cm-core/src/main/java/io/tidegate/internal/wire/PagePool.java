package io.tidegate.internal.wire;

import io.tidegate.internal.codec.Buffers;
import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A manager's spare pages for {@link FrameQueue}s, in sizes that are powers of two. Thread-safe. */
public final class PagePool {
    static final int SMALLEST = 4096;

    private static final long SPARE_LIMIT = 32L << 20;

    private final SpinLock lock = new SpinLock();
    private final @Nullable Page[] spare = new Page[Integer.SIZE];
    private long spareBytes;

    /** A run of frames. One thread appends and another reads. */
    static final class Page {
        static final VarHandle END = Handles.find(MethodHandles.lookup(), "end", int.class);

        final ByteBuffer bytes;
        int end;
        volatile @Nullable Page next;

        Page(int capacity) {
            bytes = Buffers.allocate(capacity);
        }
    }

    Page take(int bytes) {
        int size = sizeClass(Math.max(bytes, SMALLEST));
        Page page;
        lock.lock();
        try {
            page = spare[size];
            if (page != null) {
                spare[size] = page.next;
                spareBytes -= page.bytes.capacity();
            }
        } finally {
            lock.unlock();
        }
        if (page == null) {
            return new Page(1 << size);
        }
        page.end = 0;
        page.next = null;
        return page;
    }

    void give(Page page) {
        int capacity = page.bytes.capacity();
        lock.lock();
        try {
            if (capacity >= SMALLEST && spareBytes + capacity <= SPARE_LIMIT) {
                page.next = spare[sizeClass(capacity)];
                spare[sizeClass(capacity)] = page;
                spareBytes += capacity;
            }
        } finally {
            lock.unlock();
        }
    }

    private static int sizeClass(int bytes) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(bytes - 1);
    }
}
