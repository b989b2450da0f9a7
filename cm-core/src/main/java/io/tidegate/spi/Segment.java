package io.tidegate.spi;

import java.nio.ByteBuffer;

/** A run of bytes in one slab. Immutable. */
public final class Segment {
    private final Slab slab;
    private final int offset;
    private final int length;

    /**
     * Names a run of bytes.
     *
     * @param slab the memory
     * @param offset the index of the first byte in the slab's buffer
     * @param length the number of bytes
     */
    public Segment(Slab slab, int offset, int length) {
        this.slab = slab;
        this.offset = offset;
        this.length = length;
    }

    /** {@return the memory} */
    public Slab slab() {
        return slab;
    }

    /** {@return the index of the first byte in the slab's buffer} */
    public int offset() {
        return offset;
    }

    /** {@return the number of bytes} */
    public int length() {
        return length;
    }

    /** {@return a new view of exactly these bytes} */
    public ByteBuffer view() {
        return slab.buffer().slice(offset, length);
    }
}
