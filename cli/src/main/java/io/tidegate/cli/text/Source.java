package io.tidegate.cli.text;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.TextInput;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A named text, whose start can be looked at before it is read. It belongs to the thread that reads. */
public final class Source implements Closeable {
    private static final long POLL_NANOS = 2_000_000;

    private final String name;
    private final InputStream input;
    private final Charset encoding;
    private final boolean live;
    private final char[] head = new char[64 * 1024];
    private @Nullable InputStreamReader decoded;
    private int peeked;
    private int given;
    private boolean ended;

    /** A {@code live} input is one that may pause, as a pipe does. */
    Source(String name, InputStream input, Charset encoding, boolean live) {
        this.name = name;
        this.input = input;
        this.encoding = encoding;
        this.live = live;
    }

    /** Opens a file, or standard input for {@code -}, and reads nothing yet. */
    public static Source open(String file, Charset encoding) {
        if (file.equals("-")) {
            return new Source("standard input", new FileInputStream(FileDescriptor.in), encoding, true);
        }
        Path path = Path.of(file);
        return new Source(file, TextInput.open(path), encoding, !Files.isRegularFile(path));
    }

    /** Returns a character near the start, or -1 if there is none. Only before the first {@link #read}. */
    int peek(int index) {
        try {
            while (index >= peeked && peeked < head.length && !ended) {
                int count = text().read(head, peeked, head.length - peeked);
                ended = count < 0;
                peeked += Math.max(count, 0);
            }
        } catch (IOException e) {
            throw fault(1, Messages.reason(e));
        }
        return index < peeked ? head[index] : -1;
    }

    /** Returns the first index at or after {@code from} whose character is not one of {@code characters}. */
    int skip(int from, String characters) {
        int index = from;
        while (characters.indexOf(peek(index)) >= 0) {
            index++;
        }
        return index;
    }

    /** As {@link java.io.Reader#read(char[], int, int)}. It never waits while it has text to give. */
    int read(char[] target, int offset, int length) throws IOException {
        if (given == peeked) {
            return ended ? -1 : text().read(target, offset, length);
        }
        int count = Math.min(length, peeked - given);
        System.arraycopy(head, given, target, offset, count);
        given += count;
        return count;
    }

    /** Tells whether {@link #read} would return at once, waiting for that until a {@link System#nanoTime}. */
    boolean isReady(long deadline) {
        try {
            while (live && !ended && given == peeked && !text().ready()) {
                if (System.nanoTime() - deadline >= 0) {
                    return false;
                }
                LockSupport.parkNanos(POLL_NANOS);
            }
            return true;
        } catch (IOException cannotTell) {
            // If the input is broken, the next read says so.
            return false;
        }
    }

    /** Refuses a part of the text, which starts at this line and column, if its bytes were not valid. */
    void checkDecoded(String part, long line, long column) {
        int at = TextInput.undecodableAt(part);
        if (at >= 0) {
            List<String> before = part.substring(0, at + 1).lines().toList();
            long across = before.get(before.size() - 1).length() + (before.size() == 1 ? column - 1 : 0);
            throw fault(
                    line + before.size() - 1,
                    "not valid "
                            + Charset.forName(Objects.requireNonNull(decoded).getEncoding()) + " at column " + across
                            + "; if the input has another encoding, name it, as in --encoding windows-1252");
        }
    }

    private InputStreamReader text() throws IOException {
        if (decoded == null) {
            decoded = TextInput.decode(input, encoding);
        }
        return decoded;
    }

    InputException fault(long line, String cause) {
        return new InputException(at(line, cause));
    }

    String at(long line, String text) {
        return name + ", line " + line + ": " + text;
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
