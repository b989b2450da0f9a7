package io.tidegate.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;

/**
 * A connected, non-blocking byte stream. One thread may read while another writes.
 *
 * <p>A wire that encrypts holds bytes that its channel does not show: see {@link #hasUnread} and {@link #flush}. It
 * throws {@link javax.net.ssl.SSLException}, worded for users, where dialling again would not help.
 */
public interface Wire extends Closeable {
    /** {@return the channel to watch for readiness} */
    SelectableChannel channel();

    /** Advances the wire's own opening, dialled or accepted, and returns whether it is complete. */
    boolean finishConnect() throws IOException;

    /** {@return the readiness for which an incomplete {@link #finishConnect} waits, as a {@link SelectionKey} has it} */
    default int connectInterest() {
        return SelectionKey.OP_CONNECT;
    }

    /** Reads what is there, and returns the count, or -1 at the end. */
    int read(ByteBuffer target) throws IOException;

    /** Writes what fits, and returns the count. */
    int write(ByteBuffer source) throws IOException;

    /** Writes what fits of the first {@code count} buffers, and returns the number of bytes. */
    long write(ByteBuffer[] sources, int count) throws IOException;

    /** {@return whether to read again without waiting for the channel} Reading on makes it false before long. */
    default boolean hasUnread() {
        return false;
    }

    /**
     * Sends what writes have taken and not yet sent, and returns whether that is done. If not, call it again once the
     * channel is writable.
     */
    default boolean flush() throws IOException {
        return true;
    }

    /** {@return whether the bytes leave this host in the clear} If so, the handshake {@linkplain #encrypt encrypts}. */
    default boolean isExposed() {
        return false;
    }

    /**
     * Returns a wire that encrypts on the same channel, and takes this one over; or this one, if it encrypts already. Its
     * {@link #finishConnect} follows. It need not know who the peer is: the proof of the key settles that.
     *
     * @param dialler whether this end dialled
     */
    default Wire encrypt(boolean dialler) throws IOException {
        throw new javax.net.ssl.SSLException("this kind of connection cannot be encrypted");
    }

    /**
     * {@return what the proofs of the key must cover, once an {@link #encrypt encrypted} wire is open} It is the same at
     * both ends only if nobody stands between them.
     */
    default byte[] binding() throws IOException {
        return new byte[0];
    }

    /** {@return the address of this end, in the form that is dialled} */
    String localAddress();

    /** {@return the address of the other end} */
    String peerAddress();
}
