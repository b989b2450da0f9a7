package io.tidegate.fabric.provider;

/** One segment that a peer may read. It belongs to the loop. */
public interface Exposure {
    /** {@return what the peer's provider calls the first byte; the protocol adds offsets to it} */
    long address();

    /** {@return the key that goes with the address} */
    long key();

    /** The request has been answered. Either this or {@link #abandon} is called, once. */
    void release();

    /** The lane is about to close with the request unanswered, so the peer may yet try to read. */
    default void abandon() {
        release();
    }
}
