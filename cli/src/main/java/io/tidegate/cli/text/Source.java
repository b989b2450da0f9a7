package io.tidegate.cli.text;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Utf8Input;
import java.io.Closeable;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** A named input in UTF-8, whose start can be looked at before it is read. It belongs to the thread that reads. */
public final class Source implements Closeable {
    private static final long POLL_NANOS = 2_000_000;

    private final String name;
    private final InputStream input;
    private final boolean live;
    private final byte[] head = new byte[64 * 1024];
    private int peeked;
    private int given;
    private boolean ended;

    /** A {@code live} input is one that may pause, as a pipe does. */
    Source(String name, InputStream input, boolean live) {
        this.name = name;
        this.input = new Utf8Input(input);
        this.live = live;
    }

    /** Opens a file, or standard input for {@code -}, and reads nothing yet. */
    public static Source open(String file) {
        if (file.equals("-")) {
            return new Source("standard input", new FileInputStream(FileDescriptor.in), true);
        }
        Path path = Path.of(file);
        return new Source(file, Utf8Input.open(path), !Files.isRegularFile(path));
    }

    /** Returns a byte near the start, or -1 if there is none. Only before the first {@link #read}. */
    int peek(int index) {
        try {
            while (index >= peeked && peeked < head.length && !ended) {
                int count = input.read(head, peeked, head.length - peeked);
                ended = count < 0;
                peeked += Math.max(count, 0);
            }
        } catch (IOException e) {
            throw fault(1, Messages.reason(e));
        }
        return index < peeked ? head[index] & 0xFF : -1;
    }

    /** Returns the first index at or after {@code from} whose byte is not one of {@code characters}. */
    int skip(int from, String characters) {
        int index = from;
        while (characters.indexOf(peek(index)) >= 0) {
            index++;
        }
        return index;
    }

    /** As {@link InputStream#read(byte[], int, int)}. It never waits while it has bytes to give. */
    int read(byte[] target, int offset, int length) throws IOException {
        if (given == peeked) {
            return ended ? -1 : input.read(target, offset, length);
        }
        int count = Math.min(length, peeked - given);
        System.arraycopy(head, given, target, offset, count);
        given += count;
        return count;
    }

    /** Tells whether {@link #read} would return at once, waiting for that until a {@link System#nanoTime}. */
    boolean isReady(long deadline) {
        try {
            while (live && !ended && given == peeked && input.available() == 0) {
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
