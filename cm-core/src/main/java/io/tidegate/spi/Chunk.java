package io.tidegate.spi;

/**
 * A part of a body that may be pulled now. One pull's chunks come in order, and cover it exactly. Thread-safe.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Chunk {
    /** {@return what was given to {@link LinkHost#announce}} */
    PullSource source();

    /** {@return where the whole body goes; it may be cut into segments differently from the sender's} */
    Body target();

    /** {@return where the chunk starts, in the sender's body and in the target} */
    long offset();

    /** {@return the chunk's length in bytes} */
    long length();

    /** The chunk has arrived, or never will. Call it exactly once. */
    void done();
}
