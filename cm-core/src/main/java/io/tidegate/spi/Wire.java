package io.tidegate.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;

/** A connected, non-blocking byte stream. One thread may read while another writes. */
public interface Wire extends Closeable {
    /** {@return the channel to watch for readiness} */
    SelectableChannel channel();

    /** Advances a dial, and returns whether it is complete. An accepted wire is complete from the start. */
    boolean finishConnect() throws IOException;

    /** Reads what is there, and returns the count, or -1 at the end. */
    int read(ByteBuffer target) throws IOException;

    /** Writes what fits, and returns the count. */
    int write(ByteBuffer source) throws IOException;

    /** Writes what fits of the first {@code count} buffers, and returns the number of bytes. */
    long write(ByteBuffer[] sources, int count) throws IOException;

    /** {@return the address of this end, in the form that is dialled} */
    String localAddress();

    /** {@return the address of the other end} */
    String peerAddress();
}
