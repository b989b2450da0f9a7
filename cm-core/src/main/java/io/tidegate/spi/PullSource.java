package io.tidegate.spi;

/**
 * A transport's record of one body that the peer offers. It comes back with each {@link PullChunk}, and needs no
 * closing. The loop calls it, so it must not wait.
 */
public interface PullSource {
    /** {@return the best chunk size where no schedule asks for less; {@link Long#MAX_VALUE} for all at once} */
    long preferredChunk();

    /** {@return the most chunks to have in flight from this peer} */
    int depth();

    /**
     * The sender has called {@link ExportedBody#stopSending}, and all that it sent before has arrived. Chunks that wait
     * for more must now fail. No further chunk is handed out.
     */
    default void sendingStopped() {}
}
