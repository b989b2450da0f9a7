package io.tidegate.internal.wire;

import io.tidegate.internal.loop.Handles;
import io.tidegate.internal.loop.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A manager's spare pages for {@link FrameQueue}s, in sizes that are powers of two. Thread-safe. */
public final class PagePool {
    static final int SMALLEST = 4096;

    private static final long SPARE_LIMIT = 32L << 20;
    private static final Logger LOG = LoggerFactory.getLogger(PagePool.class);

    /** The JDK collects and sleeps for half a second before it refuses direct memory, so it is not asked again at once. */
    private static final long SHORTAGE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final SpinLock lock = new SpinLock();
    private final @Nullable Page[] spare = new Page[Integer.SIZE];
    private long spareBytes;
    private volatile long shortUntil = System.nanoTime();

    /** A run of frames. One thread appends and another reads. */
    static final class Page {
        static final VarHandle END = Handles.find(MethodHandles.lookup(), "end", int.class);

        final ByteBuffer bytes;
        int end;
        volatile @Nullable Page next;

        Page(ByteBuffer bytes) {
            this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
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
            return new Page(allocate(1 << size));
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

    /** An event is queued after it has reached some subscribers, when it is too late to fail. So the heap stands in. */
    private ByteBuffer allocate(int capacity) {
        if (System.nanoTime() - shortUntil >= 0) {
            try {
                return ByteBuffer.allocateDirect(capacity);
            } catch (OutOfMemoryError e) {
                shortUntil = System.nanoTime() + SHORTAGE_NANOS;
                LOG.warn(
                        "Direct memory has run out, so events queue on the heap; raise -XX:MaxDirectMemorySize, or lower queue");
            }
        }
        return ByteBuffer.allocate(capacity);
    }

    private static int sizeClass(int bytes) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(bytes - 1);
    }
}
