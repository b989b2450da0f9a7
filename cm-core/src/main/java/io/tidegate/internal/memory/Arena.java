package io.tidegate.internal.memory;

import io.tidegate.spi.Slab;

/** One slab, cut into slots of one size. Guarded by the lock of its {@link FreeLists}. */
final class Arena {
    final Slab slab;
    final int slabSize;
    final int slotSize;

    private final int[] freeOffsets;
    private int freeCount;
    private int leased;

    /** Slots are first taken in order, so those from here on have never been. */
    private int unusedFrom;

    Arena(Slab slab, int slabSize, int slotSize) {
        this.slab = slab;
        this.slabSize = slabSize;
        this.slotSize = slotSize;
        freeOffsets = new int[slabSize / slotSize];
        for (int slot = freeOffsets.length - 1; slot >= 0; slot--) {
            freeOffsets[freeCount++] = slot * slotSize;
        }
    }

    Slot take() {
        leased++;
        int offset = freeOffsets[--freeCount];
        boolean used = offset < unusedFrom;
        unusedFrom = Math.max(unusedFrom, offset + slotSize);
        return new Slot(this, offset, used);
    }

    void giveBack(Slot slot, boolean reusable) {
        leased--;
        if (reusable) {
            freeOffsets[freeCount++] = slot.offset();
        }
    }

    boolean hasRoom() {
        return freeCount > 0;
    }

    boolean isIdle() {
        return leased == 0;
    }

    boolean hasQuarantinedSlots() {
        return leased + freeCount < freeOffsets.length;
    }
}
