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
 * <p><b>Content.</b> Bytes that the program never wrote are zeros. They are cleared only once they could be seen, so a
 * block that {@code put} or {@link #readFrom} fills is not cleared first. A range that does not fit the block or the
 * array throws {@link IndexOutOfBoundsException}, and copies nothing.
 *
 * <p><b>Ownership.</b> Close a block that you allocated or {@linkplain #retain() retained}. Submitting it seals it
 * against writes and keeps its memory alive for as long as subscribers need it, so it may be closed at once. A
 * received block is sealed, and is closed for you when the handler returns, or at the next call of {@link
 * Subscription#next}. Using a closed block throws {@link ClosedException}; writing a sealed one throws {@link
 * IllegalStateException}.
 *
 * <p><b>Threads.</b> Any threads may read a block, or write different parts of it, at once. Finish a write
 * before that part is read or the block is submitted, as until then it may hold anything.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Block extends AutoCloseable {
    /** {@return the length in bytes} */
    long length();

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, byte[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, byte[] source, int index, int count);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, short[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, short[] source, int index, int count);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, int[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, int[] source, int index, int count);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, long[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, long[] source, int index, int count);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, float[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, float[] source, int index, int count);

    /** Copies all of {@code source} into the block, starting at byte {@code offset}. */
    default void put(long offset, double[] source) {
        put(offset, source, 0, source.length);
    }

    /** Copies {@code count} elements of {@code source}, from {@code index} on, to byte {@code offset}. */
    void put(long offset, double[] source, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, byte[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, byte[] target, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, short[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, short[] target, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, int[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, int[] target, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, long[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, long[] target, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, float[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, float[] target, int index, int count);

    /** Fills {@code target} from the block, starting at byte {@code offset}. */
    default void get(long offset, double[] target) {
        get(offset, target, 0, target.length);
    }

    /** Copies {@code count} elements from byte {@code offset} into {@code target}, from {@code index} on. */
    void get(long offset, double[] target, int index, int count);

    /** Writes one {@code byte} at byte {@code offset}. */
    void putByte(long offset, byte value);

    /** {@return the {@code byte} at byte {@code offset}} */
    byte getByte(long offset);

    /** Writes one {@code short} at byte {@code offset}. */
    void putShort(long offset, short value);

    /** {@return the {@code short} at byte {@code offset}} */
    short getShort(long offset);

    /** Writes one {@code int} at byte {@code offset}. */
    void putInt(long offset, int value);

    /** {@return the {@code int} at byte {@code offset}} */
    int getInt(long offset);

    /** Writes one {@code long} at byte {@code offset}. */
    void putLong(long offset, long value);

    /** {@return the {@code long} at byte {@code offset}} */
    long getLong(long offset);

    /** Writes one {@code float} at byte {@code offset}. */
    void putFloat(long offset, float value);

    /** {@return the {@code float} at byte {@code offset}} */
    float getFloat(long offset);

    /** Writes one {@code double} at byte {@code offset}. */
    void putDouble(long offset, double value);

    /** {@return the {@code double} at byte {@code offset}} */
    double getDouble(long offset);

    /**
     * Returns little-endian views that cover the block in order: one, unless the block is over 1 GiB. Views of a
     * sealed block are read-only. Do not write through an earlier view after submitting. A view kept after the block
     * is closed may show other data, but never faults.
     */
    ByteBuffer[] buffers();

    /**
     * As {@link #buffers}, without first clearing what has not been written, for a program that will write every byte.
     * Any byte that it leaves out holds what an earlier block of this manager left there, and subscribers get that.
     */
    ByteBuffer[] unclearedBuffers();

    /** Fills the block from a blocking channel, and returns the bytes read: fewer than its length only at the end. */
    long readFrom(ReadableByteChannel source) throws IOException;

    /** Writes the whole block to a blocking channel. */
    void writeTo(WritableByteChannel target) throws IOException;

    /** Writes the whole block to a file, replacing what the file held. */
    void writeTo(Path file) throws IOException;

    /**
     * Starts to gather chosen bytes into a block of their own, and does not wait. With {@link
     * SubscriptionBuilder#pullOnDemand} only those cross the wire; a block that is here already is copied from. This block
     * may be closed at once.
     *
     * @throws IndexOutOfBoundsException if the ranges do not fit the block
     */
    Pull pull(Ranges ranges);

    /** {@return a second lease on the same memory, which lives until it is closed itself} */
    Block retain();

    /** Ends this lease. Closing twice is harmless. */
    @Override
    void close();
}
