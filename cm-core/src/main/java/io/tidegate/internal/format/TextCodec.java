package io.tidegate.internal.format;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a string: its length in bytes, then UTF-8. An unpaired surrogate takes three bytes like its
 * neighbours (WTF-8), so every Java string arrives unchanged.
 */
enum TextCodec implements ValueWriter, ValueReader {
    CODEC;

    /** A short text is moved as two whole words, where the buffer has room for them. */
    private static final int WORDS = 2 * Long.BYTES;

    private static final long HIGH_BITS = 0x8080808080808080L;

    private static final int PIECE = 2048;

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        String text = (String) value;
        if (text == null) {
            sink.putInt(out, Layout.NULL);
        } else if (text.length() > ShortTexts.LONGEST || !writeShort(sink, out, text)) {
            writeAny(sink, out, text);
        }
    }

    /** Returns false, having written nothing, unless the text is ASCII and there is room for its words. */
    private static boolean writeShort(ByteSink sink, ByteBuffer out, String text) {
        int length = text.length();
        long low = pack(text, 0, Math.min(length, Long.BYTES));
        long high = length > Long.BYTES ? pack(text, Long.BYTES, length) : 0;
        if ((low | high) < 0 || !sink.hasRoom(Integer.BYTES + WORDS)) {
            return false;
        }
        int at = sink.reserve(Integer.BYTES + length);
        out.putInt(at, length).putLong(at + Integer.BYTES, low).putLong(at + Integer.BYTES + Long.BYTES, high);
        return true;
    }

    /**
     * Returns up to eight characters as a little-endian word, or a negative one unless they are ASCII. It reads from both ends, with
     * an overlap, because the end of a loop over lengths that vary is mispredicted, at the cost of several characters.
     */
    private static long pack(String text, int from, int to) {
        int count = to - from;
        if (count >= Integer.BYTES) {
            long last = packFour(text, to - Integer.BYTES);
            return packFour(text, from) | (last << (Byte.SIZE * (count - Integer.BYTES)));
        }
        long word = 0;
        for (int i = 0; i < count; i++) {
            char c = text.charAt(from + i);
            word |= c < 0x80 ? (long) c << (Byte.SIZE * i) : -1;
        }
        return word;
    }

    private static long packFour(String text, int at) {
        char a = text.charAt(at);
        char b = text.charAt(at + 1);
        char c = text.charAt(at + 2);
        char d = text.charAt(at + 3);
        return (a | b | c | d) < 0x80 ? a | (b << 8) | (c << 16) | (d << 24) : -1;
    }

    private static void writeAny(ByteSink sink, ByteBuffer out, String text) {
        long length = isAscii(text) ? text.length() : encodedLength(text);
        int at = sink.reserve(Integer.BYTES + length);
        if (at < 0) {
            return;
        }
        out.putInt(at, (int) length);
        if (length == text.length()) {
            putAscii(text, out, at + Integer.BYTES, sink.scratch);
        } else {
            putUnicode(text, out, at + Integer.BYTES);
        }
    }

    private static boolean isAscii(String text) {
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
        }
        return bits < 0x80;
    }

    private static long encodedLength(String text) {
        long length = 0;
        int i = 0;
        while (i < text.length()) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            length += 1 + continuations(c);
        }
        return length;
    }

    private static int continuations(int c) {
        return c < 0x80 ? 0 : c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
    }

    // This getBytes is deprecated for dropping high bits, which ASCII has none of. No other one copies without garbage.
    @SuppressWarnings("deprecation")
    private static void putAscii(String text, ByteBuffer out, int at, CodecScratch scratch) {
        int length = text.length();

        byte[] piece = scratch.bytes(Math.min(length, PIECE));
        int done = 0;
        while (done < length) {
            int count = Math.min(length - done, PIECE);
            text.getBytes(done, done + count, piece, 0);
            out.put(at + done, piece, 0, count);
            done += count;
        }
    }

    private static void putUnicode(String text, ByteBuffer out, int start) {
        int at = start;
        int i = 0;
        while (i < text.length()) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            int following = continuations(c);
            out.put(at++, (byte) (following == 0 ? c : (0xFF80 >> following) | (c >> (6 * following))));
            for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
                out.put(at++, (byte) (0x80 | ((c >> shift) & 0x3F)));
            }
        }
    }

    @Override
    public @Nullable String read(ByteSource source, ByteBuffer in) {
        int length = source.getCount(in, 1);
        if (length == Layout.NULL) {
            return null;
        }
        int at = source.position();
        if (length <= ShortTexts.LONGEST && at <= in.limit() - WORDS) {
            long low = in.getLong(at) & firstBytes(Math.min(length, Long.BYTES));
            long high = length > Long.BYTES ? in.getLong(at + Long.BYTES) & firstBytes(length - Long.BYTES) : 0;
            if (((low | high) & HIGH_BITS) == 0) {
                source.take(length);
                return source.shortTexts.of(low, high, length);
            }
        }
        return decode(copy(source, in, length), length, source.scratch);
    }

    /** Returns the mask of up to eight bytes. A shift by 64 would be none, so it shifts twice. */
    private static long firstBytes(int count) {
        return ~((-1L << (4 * count)) << (4 * count));
    }

    /** Takes a string's bytes into scratch space, where no peer can change them between a check and its use. */
    static byte[] copy(ByteSource source, ByteBuffer in, int length) {
        byte[] bytes = source.scratch.bytes(length);
        in.get(source.take(length), bytes, 0, length);
        return bytes;
    }

    static String decode(byte[] bytes, int length, CodecScratch scratch) {
        int bits = 0;
        for (int i = 0; i < length; i++) {
            bits |= bytes[i];
        }
        return bits >= 0
                ? new String(bytes, 0, length, StandardCharsets.ISO_8859_1)
                : decodeUnicode(bytes, length, scratch.chars(length));
    }

    private static String decodeUnicode(byte[] bytes, int length, char[] chars) {
        int count = 0;
        int i = 0;
        while (i < length) {
            int c = bytes[i++];
            if (c < 0) {
                int following = Integer.numberOfLeadingZeros(~c << 24) - 1;
                boolean valid = following >= 1 && following <= 3 && following <= length - i;
                c &= 0x3F >> following;
                for (int k = 0; valid && k < following; k++) {
                    valid = (bytes[i] & 0xC0) == 0x80;
                    c = (c << 6) | (bytes[i++] & 0x3F);
                }
                if (!valid || continuations(c) != following || c > Character.MAX_CODE_POINT) {
                    throw new MalformedException("a string is not UTF-8 near byte " + i + " of its " + length);
                }
            }
            count += Character.toChars(c, chars, count);
        }
        return new String(chars, 0, count);
    }
}
