package io.tidegate.evpath.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** C's strings, which declare no character set. */
public final class Strings {
    private Strings() {}

    /** Reads UTF-8; or, if the bytes are not that, one character for each byte, so that none is lost. */
    public static String read(ByteBuffer in, int at, int length) {
        byte[] bytes = new byte[length];
        in.get(at, bytes);
        String text = new String(bytes, UTF_8);
        boolean sound = text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes);
        return sound ? text : new String(bytes, ISO_8859_1);
    }

    /** Returns how many bytes lie between {@code at} and the next NUL, or {@code end} if there is none. */
    public static int length(ByteBuffer in, int at, int end) {
        int next = at;
        while (next < end && in.get(next) != 0) {
            next++;
        }
        return next - at;
    }

    /** Returns UTF-8 with no terminator. */
    public static byte[] bytes(String text) {
        if (text.indexOf(0) >= 0) {
            throw new FormatException("a C string cannot hold the character NUL");
        }
        return text.getBytes(UTF_8);
    }
}
