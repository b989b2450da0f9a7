package io.tidegate.spi;

/**
 * A transport's own record of one announced event. It comes back with each {@link Chunk}.
 *
 * <p>The loop calls it, so it must not wait.
 */
public interface PullSource {
    /** {@return the best chunk size where no schedule asks for less; {@link Long#MAX_VALUE} for all at once} */
    long preferredChunk();

    /** {@return the most chunks to have in flight from this peer} */
    int depth();

    /**
     * The core no longer wants the event, and hands out no more of its chunks. Once those that it did hand out are
     * done, {@linkplain Pull#finish finish} the pull with this reason. Called by the loop, at most once, never inside
     * another call from the plugin, and never after the pull is finished.
     */
    void abort(String reason);
}
