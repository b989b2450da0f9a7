package io.tidegate.internal.memory;

import io.tidegate.spi.Segment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What the leases on one block share. Each lease holds it, and so does each call that touches it, so that a racing
 * close cannot recycle it under that call. Once let go it is never held again. Thread-safe.
 */
final class Memory {
    private static final Cleaner CLEANER = Cleaner.create();

    private final long length;
    private final List<Segment> segments;
    private final StalePages stale;
    private final AtomicInteger holders = new AtomicInteger(1);
    private final Return toPool;
    private final Cleaner.Cleanable cleanable;
    private volatile boolean sealed;
    private volatile boolean quarantined;
    private volatile boolean borrowed;

    /** Set, before it has a lease, if the bytes are not here. */
    @Nullable
    Origin origin;

    /** Copies between a view and {@code count} elements of an array, from element {@code index}. */
    interface Copier {
        void copy(ByteBuffer view, int index, int count);
    }

    /** Takes the memory back, once. It must not refer to the block. */
    interface Owner {
        void takeBack(boolean reusable);
    }

    /** {@code isStale} tells which segments still hold an earlier block's bytes. */
    Memory(BlockPool pool, List<Segment> segments, long length, IntPredicate isStale, Owner owner) {
        this.length = length;
        this.segments = segments;
        stale = new StalePages(segments, length, isStale);
        toPool = new Return(pool, owner, length);
        cleanable = CLEANER.register(this, toPool);
    }

    long length() {
        return length;
    }

    BlockPool pool() {
        return toPool.pool;
    }

    List<Segment> segments() {
        if (origin != null) {
            throw new IllegalStateException("This block of " + length + " bytes is still at its publisher, as its"
                    + " subscription has pullOnDemand. Get its bytes with pull");
        }
        return segments;
    }

    StalePages stale() {
        return stale;
    }

    /** {@return false if the last holder has already let go} */
    boolean tryHold() {
        return holders.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
    }

    void letGo() {
        try {
            if (holders.decrementAndGet() == 0) {
                toPool.closed = true;
                toPool.reusable = !quarantined;
                cleanable.clean();
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    void seal() {
        sealed = true;
    }

    boolean isSealed() {
        return sealed;
    }

    void markBorrowed() {
        borrowed = true;
        seal();
    }

    boolean isBorrowed() {
        return borrowed;
    }

    void quarantine() {
        quarantined = true;
    }

    /** Copies {@code count} elements of {@code width} bytes, at an offset that the caller has checked. */
    void copy(long offset, int count, int width, boolean writing, Copier copier) {
        for (int done = 0; done < count; ) {
            long at = offset + (long) done * width;
            ByteBuffer view = viewFrom(at);
            int whole = Math.min(count - done, view.remaining() / width);
            if (whole > 0) {
                copier.copy(view, done, whole);
                done += whole;
            } else {
                copyAcrossSegments(at, done++, width, writing, copier);
            }
        }
    }

    /** Writes a number a byte at a time, which needs no view and may cross segments. */
    void putBits(long offset, int width, long bits) {
        for (int i = 0; i < width; i++) {
            Segment segment = segmentAt(offset + i);
            segment.slab().buffer().put(indexIn(segment, offset + i), (byte) (bits >>> (Byte.SIZE * i)));
        }
    }

    long getBits(long offset, int width) {
        long bits = 0;
        for (int i = 0; i < width; i++) {
            Segment segment = segmentAt(offset + i);
            bits |= (segment.slab().buffer().get(indexIn(segment, offset + i)) & 0xFFL) << (Byte.SIZE * i);
        }
        return bits;
    }

    private Segment segmentAt(long at) {
        return segments().get((int) (at / BlockPool.SEGMENT));
    }

    private static int indexIn(Segment segment, long at) {
        return segment.offset() + (int) (at % BlockPool.SEGMENT);
    }

    private void copyAcrossSegments(long at, int index, int width, boolean writing, Copier copier) {
        ByteBuffer element = ByteBuffer.allocate(width).order(ByteOrder.LITTLE_ENDIAN);
        if (writing) {
            copier.copy(element, index, 1);
            copy(at, width, 1, true, (view, from, count) -> view.put(element.array(), from, count));
        } else {
            copy(at, width, 1, false, (view, from, count) -> view.get(element.array(), from, count));
            copier.copy(element, index, 1);
        }
    }

    private ByteBuffer viewFrom(long at) {
        return segmentAt(at).view().position((int) (at % BlockPool.SEGMENT)).order(ByteOrder.LITTLE_ENDIAN);
    }

    /**
     * Runs once: after the last holder, or else on the cleaner's thread. The memory of a block that was dropped is
     * not reused, because the program may still be working with a view of it.
     */
    private static final class Return implements Runnable {
        private final BlockPool pool;
        private final Owner owner;
        private final long length;
        private boolean closed;
        private boolean reusable;

        Return(BlockPool pool, Owner owner, long length) {
            this.pool = pool;
            this.owner = owner;
            this.length = length;
        }

        @Override
        public void run() {
            if (!closed) {
                pool.reportLeak(length);
            }
            owner.takeBack(reusable);
        }
    }
}
