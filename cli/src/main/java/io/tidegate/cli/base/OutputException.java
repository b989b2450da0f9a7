package io.tidegate.cli.base;

import io.tidegate.TidegateException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;

/** Standard output could not be written. */
public final class OutputException extends TidegateException {
    private static final long serialVersionUID = 1L;

    private final boolean readerLeft;

    OutputException(IOException cause) {
        super("cannot write to standard output: " + Messages.reason(cause), cause);
        readerLeft = isBrokenPipe(cause);
    }

    /** Tells whether the reader closed its end, as {@code head} does, which is no error. */
    public boolean readerLeft() {
        return readerLeft;
    }

    /** Java gives the error only as text, in the user's language, so this breaks a pipe to learn the words. */
    private static boolean isBrokenPipe(IOException failure) {
        try {
            Pipe pipe = Pipe.open();
            pipe.source().close();
            try (Pipe.SinkChannel sink = pipe.sink()) {
                sink.write(ByteBuffer.allocate(1));
            }
            return false;
        } catch (IOException broken) {
            return Objects.equals(broken.getMessage(), failure.getMessage());
        }
    }
}
