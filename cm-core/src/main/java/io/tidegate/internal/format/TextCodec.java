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

    /** Below this, a loop beats the set-up of two bulk copies. */
    private static final int SHORT = 16;

    private static final int PIECE = 2048;

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        if (value == null) {
            sink.putInt(out, Layout.NULL);
            return;
        }
        String text = (String) value;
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
        if (length < SHORT) {
            for (int i = 0; i < length; i++) {
                out.put(at + i, (byte) text.charAt(i));
            }
            return;
        }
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
        return length == Layout.NULL ? null : decode(copy(source, in, length), length, source.scratch);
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
