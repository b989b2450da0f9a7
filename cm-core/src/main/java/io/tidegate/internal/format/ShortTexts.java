package io.tidegate.internal.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/**
 * Makes strings of short ASCII texts, which are given as two little-endian words. Such texts are mostly names and
 * symbols that come again and again, so a busy decoder keeps those that it has met twice. Its thread owns it.
 */
final class ShortTexts {
    /** The last byte of the second word is left for the length. */
    static final int LONGEST = 15;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int SLOT_BITS = 8;
    private static final int BUSY_AFTER = 4096;

    /** Marks a key whose text has come once. Storing each string would cost a collector barrier for texts that never recur. */
    private static final long MET_ONCE = Long.MIN_VALUE;

    private final byte[] bytes = new byte[2 * Long.BYTES];
    private long[] keys = {};
    private String[] strings = {};
    private int misses;

    /** The bytes after the text are zero. */
    String of(long low, long high, int length) {
        long second = high | ((length + 1L) << 56);
        int slot = (int) (((low ^ (second * 31)) * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - SLOT_BITS));
        long[] known = keys;
        if (2 * slot + 1 < known.length && known[2 * slot] == low && known[2 * slot + 1] == second) {
            return strings[slot];
        }
        return make(low, second, length, slot);
    }

    private String make(long low, long second, int length, int slot) {
        WORDS.set(bytes, 0, low);
        WORDS.set(bytes, Long.BYTES, second);
        String text = new String(bytes, 0, length, StandardCharsets.ISO_8859_1);
        if (keys.length > 0) {
            boolean again = keys[2 * slot] == low && keys[2 * slot + 1] == (second | MET_ONCE);
            keys[2 * slot] = low;
            keys[2 * slot + 1] = again ? second : second | MET_ONCE;
            if (again) {
                strings[slot] = text;
            }
        } else if (++misses == BUSY_AFTER) {
            strings = new String[1 << SLOT_BITS];
            keys = new long[2 << SLOT_BITS];
        }
        return text;
    }
}
