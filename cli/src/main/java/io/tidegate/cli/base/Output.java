package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Buffered standard output. Unlike {@code System.out} it reports failures, as {@link OutputException}, and ignores the
 * locale. It belongs to the command's thread.
 */
public final class Output extends OutputStream {
    private static final long FULL_PIPE_PAUSE_NANOS = 1_000_000;

    private final WritableByteChannel target;
    private final ByteBuffer buffer = ByteBuffer.allocate(64 * 1024);

    private Output(WritableByteChannel target) {
        this.target = target;
    }

    /** Returns a new buffer in front of standard output. */
    public static Output standard() {
        return new Output(new FileOutputStream(FileDescriptor.out).getChannel());
    }

    /** Returns whether it is a Linux terminal. {@code System.console} also asks about input, and may answer for a pipe. */
    public static boolean isTerminal() {
        try {
            String target = Files.readSymbolicLink(Path.of("/proc/self/fd/1")).toString();
            return target.startsWith("/dev/pts/") || target.startsWith("/dev/tty");
        } catch (IOException notLinux) {
            return false;
        }
    }

    /** Prints lines for people, at once, with control characters escaped. */
    public void print(List<String> lines) {
        for (String line : lines) {
            byte[] bytes = (Messages.escape(line) + "\n").getBytes(UTF_8);
            write(bytes, 0, bytes.length);
        }
        flush();
    }

    /** Prints one JSON object on one line, at once. */
    public void printJson(JsonFields fields) throws IOException {
        try (JsonGenerator json = new JsonFactory().createGenerator(this)) {
            json.writeStartObject();
            fields.write(json);
            json.writeEndObject();
        }
        write('\n');
        flush();
    }

    @Override
    public void write(int value) {
        if (!buffer.hasRemaining()) {
            flush();
        }
        buffer.put((byte) value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            if (!buffer.hasRemaining()) {
                flush();
            }
            int step = Math.min(length - done, buffer.remaining());
            buffer.put(bytes, offset + done, step);
            done += step;
        }
    }

    /** Hands everything buffered to the operating system. */
    @Override
    public void flush() {
        buffer.flip();
        try {
            while (buffer.hasRemaining()) {
                // Some parents hand over a pipe in non-blocking mode.
                if (target.write(buffer) == 0) {
                    LockSupport.parkNanos(FULL_PIPE_PAUSE_NANOS);
                }
            }
        } catch (IOException e) {
            throw new OutputException(e);
        } finally {
            buffer.clear();
        }
    }

    /** Writes the fields of one object. */
    @FunctionalInterface
    public interface JsonFields {
        /** Writes them. */
        void write(JsonGenerator json) throws IOException;
    }
}
