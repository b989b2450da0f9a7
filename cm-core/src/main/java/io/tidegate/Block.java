package io.tidegate;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;

/**
 * A lease on off-heap memory, from {@link ConnectionManager#allocate(long)} or inside a received event. A large block
 * crosses to a subscriber straight from this memory. Offsets are in bytes, and numbers are little-endian.
 *
 * <p><b>Ownership.</b> Close a block that you allocated or {@linkplain #retain() retained}. Submitting it seals it
 * against writes and keeps its memory alive for as long as subscribers need it, so it may be closed at once. A
 * received block is sealed, and is closed for you when the handler returns, or at the next call of {@link
 * Subscription#next}. Using a closed block throws {@link ClosedException}; writing a sealed one throws {@link
 * IllegalStateException}.
 *
 * <p><b>Threads.</b> Any threads may read a block, or write different parts of it, at once.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Block extends AutoCloseable {
    /** {@return the length in bytes} */
    long length();

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, byte[] source);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, short[] source);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, int[] source);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, long[] source);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, float[] source);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    void put(long offset, double[] source);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, byte[] target);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, short[] target);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, int[] target);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, long[] target);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, float[] target);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    void get(long offset, double[] target);

    /**
     * Returns little-endian views that cover the block in order: one, unless the block is over 1 GiB. Views of a
     * sealed block are read-only. Do not write through an earlier view after submitting. A view kept after the block
     * is closed may show other data, but never faults.
     */
    ByteBuffer[] buffers();

    /** Fills the block from a blocking channel, and returns the bytes read: fewer than its length only at the end. */
    long readFrom(ReadableByteChannel source) throws IOException;

    /** Writes the whole block to a blocking channel. */
    void writeTo(WritableByteChannel target) throws IOException;

    /** Writes the whole block to a file, replacing what the file held. */
    void writeTo(Path file) throws IOException;

    /** {@return a second lease on the same memory, which lives until it is closed itself} */
    Block retain();

    /** Ends this lease. Closing twice is harmless. */
    @Override
    void close();
}
