package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Text as people save it, given as UTF-8: a byte order mark is dropped, and UTF-16 that has one is converted. Other
 * bytes pass unchecked. It never waits for more input while it has some to give. It belongs to the thread that reads.
 */
public final class Utf8Input extends InputStream {
    private static final int STEP = 16 * 1024;

    private final InputStream source;
    private final ByteBuffer raw = ByteBuffer.allocate(STEP).limit(0);
    private ByteBuffer ready = ByteBuffer.allocate(0);
    private @Nullable CharsetDecoder utf16;
    private boolean started;

    /** Takes ownership of {@code source}, and reads nothing yet. */
    public Utf8Input(InputStream source) {
        this.source = source;
    }

    /** Opens a file that the user named. */
    public static InputStream open(Path file) {
        if (Files.isDirectory(file)) {
            throw new InputException("cannot read " + file + ": it is a folder");
        }
        try {
            // The first gives the better reason for a failure; only the second can tell how much a pipe holds.
            return Files.isRegularFile(file) || !Files.isReadable(file)
                    ? Files.newInputStream(file)
                    : new FileInputStream(file.toFile());
        } catch (IOException e) {
            throw new InputException("cannot read " + file + ": " + Messages.reason(e));
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!started) {
            started = true;
            if (!readMark()) {
                return -1;
            }
        }
        if (!ready.hasRemaining()) {
            if (utf16 == null) {
                return source.read(target, offset, length);
            }
            if (!convert(utf16)) {
                return -1;
            }
        }
        int count = Math.min(length, ready.remaining());
        ready.get(target, offset, count);
        return count;
    }

    /** Only whether it is zero has a meaning. */
    @Override
    public int available() throws IOException {
        return ready.hasRemaining() || (utf16 != null && raw.remaining() > 2) ? 1 : source.available();
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    /** Returns false if the input is empty. */
    private boolean readMark() throws IOException {
        if (!fill()) {
            return false;
        }
        if (skipMark(0xFF, 0xFE)) {
            utf16 = UTF_16LE.newDecoder();
        } else if (skipMark(0xFE, 0xFF)) {
            utf16 = UTF_16BE.newDecoder();
        } else {
            skipMark(0xEF, 0xBB, 0xBF);
            ready = raw;
        }
        return true;
    }

    private boolean skipMark(int... mark) throws IOException {
        for (int i = 0; i < mark.length; i++) {
            if ((i == raw.limit() && !fill()) || raw.get(i) != (byte) mark[i]) {
                return false;
            }
        }
        raw.position(mark.length);
        return true;
    }

    /** Text before a fault is given out first, so that the caller knows which line holds the fault. */
    private boolean convert(CharsetDecoder decoder) throws IOException {
        CharBuffer text = CharBuffer.allocate(STEP);
        while (true) {
            CoderResult result = decoder.decode(raw, text, false);
            if (text.position() > 0) {
                ready = UTF_8.encode(text.flip());
                return true;
            }
            if (result.isError()) {
                throw new IOException("not valid UTF-16");
            }
            if (!fill()) {
                if (raw.hasRemaining()) {
                    throw new IOException("the UTF-16 text ends in the middle of a character");
                }
                return false;
            }
        }
    }

    private boolean fill() throws IOException {
        raw.compact();
        int count = source.read(raw.array(), raw.position(), raw.remaining());
        raw.position(raw.position() + Math.max(count, 0)).flip();
        return count > 0;
    }
}
