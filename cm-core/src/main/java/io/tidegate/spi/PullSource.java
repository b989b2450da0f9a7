package io.tidegate.spi;

import java.util.Optional;

/**
 * A transport's record of one body that the peer offers. It comes back with each {@link PullChunk}, and needs no
 * closing. The loop calls it, so it must not wait.
 */
public interface PullSource {
    /** {@return the best chunk size where no schedule asks for less; {@link Long#MAX_VALUE} for all at once} */
    long preferredChunk();

    /** {@return the most chunks to have in flight from this peer} */
    int depth();

    /** {@return whether bytes may still reach the target of a chunk that has failed} If so, that memory is never used. */
    default boolean mayLandLate() {
        return true;
    }

    /**
     * The sender has called {@link ExportedBody#stopSending}, and all that it sent before has arrived. Chunks that wait
     * for more must now fail. No further chunk is handed out.
     */
    default void sendingStopped() {}

    /**
     * Maps the body where it lies, if this process can read it there. Unlike the other methods, it is called outside the
     * loop, and may take long. The memory must stay readable for as long as it is reachable, even after the link closes.
     *
     * @return the sender's segments, whose slabs may be read-only; or nothing
     */
    default Optional<Body> map() {
        return Optional.empty();
    }
}
