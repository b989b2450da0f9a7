package io.tidegate.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import java.util.Locale;

/**
 * Splits text into lines of valid UTF-8, in place, giving each as soon as its end has arrived. A line ends with LF,
 * CRLF, CR or the input. It belongs to the thread that reads.
 */
final class Lines {
    /** The most bytes in the text of one event. */
    static final int LIMIT = 64 << 20;

    private static final byte[] MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final Source source;
    private final CharsetDecoder checker = UTF_8.newDecoder();
    private final CharBuffer scratch = CharBuffer.allocate(1024);
    private byte[] bytes = new byte[64 * 1024];
    private int start;
    private int end;
    private int unread;
    private int filled;
    private long number;
    private boolean afterReturn;
    private boolean exhausted;
    private String lineBreak = "";

    Lines(Source source) {
        this.source = source;
    }

    /** Moves to the next line, and returns false if there is none. */
    boolean next() {
        number++;
        start = unread;
        lineBreak = afterReturn ? "\r" : "\n";
        if (afterReturn && (start < filled || fill()) && bytes[start] == '\n') {
            start++;
            lineBreak = "\r\n";
        }
        int length = 0;
        int highBits = 0;
        do {
            for (int i = start + length; i < filled; i++) {
                byte b = bytes[i];
                if (b == '\n' || b == '\r') {
                    afterReturn = b == '\r';
                    unread = i + 1;
                    return accept(i, highBits);
                }
                highBits |= b;
            }
            length = filled - start;
        } while (fill());
        unread = filled;
        return length > 0 && accept(filled, highBits);
    }

    /**
     * Tells whether {@link #next} can return without waiting, and gives a live input until {@code deadline}, a {@link
     * System#nanoTime}, to make it so. The current line is gone afterwards.
     */
    boolean isReady(long deadline) {
        start = unread;
        for (int seen = 0; !exhausted; ) {
            for (; start + seen < filled; seen++) {
                byte b = bytes[start + seen];
                if (b == '\r' || (b == '\n' && !(seen == 0 && afterReturn))) {
                    return true;
                }
            }
            if (!source.isReady(deadline)) {
                return false;
            }
            // A fault belongs to the line that is coming.
            number++;
            fill();
            number--;
            unread = start;
        }
        return true;
    }

    long number() {
        return number;
    }

    /** Returns the characters that ended the line before this one. */
    String lineBreak() {
        return lineBreak;
    }

    /** Returns the array that holds the line, valid until {@link #next}. */
    byte[] bytes() {
        return bytes;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    /** Returns an error that points at the current line. */
    InputException fault(String cause) {
        return source.fault(number, cause);
    }

    private boolean accept(int lineEnd, int highBits) {
        end = lineEnd;
        // Zeros are valid UTF-8, so the check below would let such text through.
        if (number == 1 && end - start > 1 && (bytes[start] == 0 || bytes[start + 1] == 0)) {
            throw fault("holds zero bytes, like UTF-16 with no byte order mark; convert the input to UTF-8");
        }
        if (highBits < 0) {
            checkEncoding();
            // Files joined by cat keep their byte order marks.
            if (Arrays.equals(bytes, start, Math.min(start + MARK.length, end), MARK, 0, MARK.length)) {
                start += MARK.length;
            }
        }
        return true;
    }

    private void checkEncoding() {
        ByteBuffer line = ByteBuffer.wrap(bytes, start, end - start);
        checker.reset();
        CoderResult result;
        do {
            result = checker.decode(line, scratch.clear(), true);
        } while (result.isOverflow());
        if (result.isError()) {
            throw fault(String.format(
                    Locale.ROOT,
                    "not valid UTF-8 at byte %d (0x%02X); convert the input, as with iconv -f WINDOWS-1252 -t UTF-8",
                    line.position() - start + 1,
                    bytes[line.position()]));
        }
    }

    /** Reads more, keeping the line so far, and returns false at the end of the input. */
    private boolean fill() {
        if (exhausted) {
            return false;
        }
        if (start > 0) {
            System.arraycopy(bytes, start, bytes, 0, filled - start);
            filled -= start;
            start = 0;
        } else if (filled > LIMIT) {
            throw fault("longer than " + Units.formatSize(LIMIT) + "; put each event on a line of its own");
        } else if (filled == bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.min(2 * filled, LIMIT + 1));
        }
        try {
            int count = source.read(bytes, filled, bytes.length - filled);
            exhausted = count < 0;
            filled += Math.max(count, 0);
            return !exhausted;
        } catch (IOException e) {
            throw fault(Messages.reason(e));
        }
    }
}
