package io.tidegate.cli.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Utf8Input;
import java.io.IOException;
import java.io.InputStream;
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
    private static final int LIMIT = 64 << 20;
    private static final byte[] MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final String name;
    private final InputStream source;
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

    Lines(String name, InputStream source) {
        this.name = name;
        this.source = new Utf8Input(source);
    }

    /** Moves to the next line, and returns false if there is none. */
    boolean next() {
        number++;
        start = unread;
        if (afterReturn && (start < filled || fill()) && bytes[start] == '\n') {
            start++;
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
        return new InputException(name + ", line " + number + ": " + cause);
    }

    private boolean accept(int lineEnd, int highBits) {
        end = lineEnd;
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
