package io.tidegate.spi;

import org.jspecify.annotations.Nullable;

/**
 * A range of an offered body that may be pulled now. One pull's chunks ascend, unless they were given back by a rail. Thread-safe.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface PullChunk {
    /** {@return what {@link Link#source} gave for the body} */
    PullSource source();

    /** {@return where the chunk starts in the sender's body} */
    long offset();

    /** {@return the chunk's length in bytes} */
    long length();

    /** {@return where the bytes from {@code index} in this chunk go: a run of at most {@code most}, within the chunk} */
    Segment target(long index, long most);

    /**
     * The chunk has arrived, or never will, and no read of it can land any more. Call it exactly once.
     *
     * @param failure null if it has arrived; or else why not, which fails its event and spares the connection
     * @return whether it was the pull's last: then {@link #finishPull} must follow, unless the link closes first
     */
    boolean done(@Nullable String failure);

    /**
     * Ends the pull after its last chunk. Call it in the loop. It may run inline handlers.
     *
     * @param failure null, unless a check since the last chunk found that the bytes cannot be trusted
     */
    void finishPull(@Nullable String failure);
}
