package io.tidegate.fabric.provider;

import io.tidegate.spi.Segment;
import org.jspecify.annotations.Nullable;

/** One copy from a run of the peer's memory into a run of ours. Thread-safe. */
public interface Read {
    /** The failure of a read from a peer that has closed its lane. It ends the connection, not just the event. */
    String SENDER_GONE = "the sender went away before the event had been read";

    /** {@return the peer's {@link Exposure#address()} plus an offset; it comes from the peer, and is unchecked} */
    long address();

    /** {@return the peer's {@link Exposure#key()}} */
    long key();

    /** {@return where the bytes go, and so how many there are: at least one} */
    Segment target();

    /**
     * Reports the end, at most once and from any thread: usually inside {@link Lane#read} or {@link Provider#reap}.
     * The target may be reused afterwards. So a read that is overdue, but might still land, must not be completed:
     * call {@link LaneHost#fail} instead.
     *
     * @param failure null if every byte has arrived; or else why not, which fails the event and reaches both ends
     */
    void complete(@Nullable String failure);
}
