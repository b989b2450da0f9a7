package io.tidegate.cli.text;

import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.util.Arrays;

/**
 * Splits text into lines, giving each as soon as its end has arrived. A line ends with LF, CRLF, CR or the input. Unlike
 * a BufferedReader, it bounds a line, tells how it ended, and knows whether a whole one has come.
 * It belongs to the thread that reads.
 */
final class Lines {
    /** The most characters in the text of one event. */
    static final int LIMIT = 64 << 20;

    private final Source source;
    private char[] chars = new char[64 * 1024];
    private String text = "";
    private int start;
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
        if (afterReturn && (start < filled || fill()) && chars[start] == '\n') {
            start++;
            lineBreak = "\r\n";
        }
        int length = 0;
        do {
            for (int i = start + length; i < filled; i++) {
                char c = chars[i];
                if (c == '\n' || c == '\r') {
                    afterReturn = c == '\r';
                    unread = i + 1;
                    return accept(i);
                }
            }
            length = filled - start;
        } while (fill());
        unread = filled;
        return length > 0 && accept(filled);
    }

    /**
     * Tells whether {@link #next} can return without waiting, and gives a live input until {@code deadline}, a {@link
     * System#nanoTime}, to make it so. The current line is gone afterwards.
     */
    boolean isReady(long deadline) {
        start = unread;
        for (int seen = 0; !exhausted; ) {
            for (; start + seen < filled; seen++) {
                char c = chars[start + seen];
                if (c == '\r' || (c == '\n' && !(seen == 0 && afterReturn))) {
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

    /** Returns the current line, without its end. */
    String text() {
        return text;
    }

    /** Returns an error that points at the current line. */
    InputException fault(String cause) {
        return source.fault(number, cause);
    }

    private boolean accept(int end) {
        // Files joined by cat keep their byte order marks.
        int first = start < end && chars[start] == '\uFEFF' ? start + 1 : start;
        text = new String(chars, first, end - first);
        source.checkDecoded(text, number, 1);
        return true;
    }

    /** Reads more, keeping the line so far, and returns false at the end of the input. */
    private boolean fill() {
        if (exhausted) {
            return false;
        }
        if (start > 0) {
            System.arraycopy(chars, start, chars, 0, filled - start);
            filled -= start;
            start = 0;
        } else if (filled > LIMIT) {
            throw fault("longer than " + Units.formatSize(LIMIT) + "; put each event on a line of its own");
        } else if (filled == chars.length) {
            chars = Arrays.copyOf(chars, Math.min(2 * filled, LIMIT + 1));
        }
        try {
            int count = source.read(chars, filled, chars.length - filled);
            exhausted = count < 0;
            filled += Math.max(count, 0);
            return !exhausted;
        } catch (IOException e) {
            throw fault(Messages.reason(e));
        }
    }
}
