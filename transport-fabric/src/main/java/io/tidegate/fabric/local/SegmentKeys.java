package io.tidegate.fabric.local;

/**
 * The key of an exposed segment. Its low half numbers the exposure, so that its bytes can always be fetched through
 * the ring. Its high half offers a faster way: the number of a shared slab, in which the address is an offset; or
 * {@link #IN_PROCESS}, where the address is a virtual one; or {@link #RING_ONLY}.
 */
final class SegmentKeys {
    static final int RING_ONLY = 0;
    static final int IN_PROCESS = -1;

    private SegmentKeys() {}

    static int place(long key) {
        return (int) (key >>> 32);
    }
}
