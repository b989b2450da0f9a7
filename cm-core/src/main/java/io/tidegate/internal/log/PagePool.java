package io.tidegate.internal.log;

import io.tidegate.internal.format.Buffers;
import io.tidegate.internal.loop.SpinLock;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;

/** A manager's spare pages for its logs, in sizes that are powers of two. Thread-safe. */
public final class PagePool {
    private static final int SMALLEST = 4096;
    private static final long SPARE_LIMIT = 32L << 20;

    private final SpinLock lock = new SpinLock();

    /** By size. The page that was given last is the likeliest to be in cache. */
    private final List<ArrayDeque<ByteBuffer>> spare = Stream.generate(() -> new ArrayDeque<ByteBuffer>(0))
            .limit(Integer.SIZE)
            .toList();

    private long spareBytes;

    /** All that has been taken. It is read without the lock, as it only steers sizes. */
    private volatile long takenBytes;

    long takenBytes() {
        return takenBytes;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the lock guards the writing
    ByteBuffer take(int bytes) {
        int size = sizeClass(Math.max(bytes, SMALLEST));
        lock.lock();
        ByteBuffer page = spare.get(size).pollLast();
        spareBytes -= page == null ? 0 : page.capacity();
        takenBytes += 1L << size;
        lock.unlock();
        return page != null ? page : Buffers.allocate(1 << size);
    }

    void give(ByteBuffer page) {
        lock.lock();
        try {
            if (page.capacity() >= SMALLEST && spareBytes + page.capacity() <= SPARE_LIMIT) {
                spare.get(sizeClass(page.capacity())).add(page);
                spareBytes += page.capacity();
            }
        } finally {
            lock.unlock();
        }
    }

    private static int sizeClass(int bytes) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(bytes - 1);
    }
}
