package io.tidegate.internal.format;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/** Working memory of one encoder or decoder, and owned by its thread. It is allocated on first use, and stays small. */
final class CodecScratch {
    private static final int MAX_KEPT = 64 * 1024;

    private byte[] bytes = new byte[0];
    private char[] chars = new char[0];
    private @Nullable Stage stage;

    byte[] bytes(int length) {
        if (length > MAX_KEPT) {
            return new byte[length];
        } else if (length > bytes.length) {
            bytes = new byte[Math.min(length * 2, MAX_KEPT)];
        }
        return bytes;
    }

    char[] chars(int length) {
        if (length > MAX_KEPT) {
            return new char[length];
        } else if (length > chars.length) {
            chars = new char[Math.min(length * 2, MAX_KEPT)];
        }
        return chars;
    }

    Stage stage() {
        if (stage == null) {
            stage = new Stage();
        }
        return stage;
    }

    /**
     * A bulk copy of a typed array needs a typed view, and a view of the caller's buffer would be garbage each time.
     * So arrays pass in pieces through this buffer, which has lasting views and fits the first-level cache.
     */
    static final class Stage {
        static final int BYTES = 8192;

        final ByteBuffer bytes = Buffers.allocate(BYTES);
        final ShortBuffer shorts = bytes.asShortBuffer();
        final CharBuffer chars = bytes.asCharBuffer();
        final IntBuffer ints = bytes.asIntBuffer();
        final LongBuffer longs = bytes.asLongBuffer();
        final FloatBuffer floats = bytes.asFloatBuffer();
        final DoubleBuffer doubles = bytes.asDoubleBuffer();
    }
}
