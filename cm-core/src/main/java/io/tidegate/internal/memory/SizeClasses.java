package io.tidegate.internal.memory;

/** Rounds lengths up to a few sizes, so that a freed slot fits the next block of about the same length. */
final class SizeClasses {
    private static final int CACHE_LINE = 64;
    private static final int LARGEST_SHARED_SLOT = 128 << 10;
    private static final int SMALLEST_SLAB = 64 << 10;
    private static final int LARGEST_SHARED_SLAB = 1 << 20;
    private static final int SLOTS_PER_SLAB = 64;

    private SizeClasses() {}

    /** Eight sizes to each doubling waste at most an eighth. Slots never share a cache line. */
    static int slotSize(int bytes) {
        int step = Math.max(CACHE_LINE, Integer.highestOneBit(bytes) >> 3);
        return (bytes + step - 1) & -step;
    }

    /** Small slots share a slab, as each slab costs a mapping and perhaps a registration. */
    static int slabSize(int slotSize) {
        if (slotSize > LARGEST_SHARED_SLOT) {
            return slotSize;
        }
        return Math.max(SMALLEST_SLAB, Math.min(LARGEST_SHARED_SLAB, slotSize * SLOTS_PER_SLAB));
    }
}
