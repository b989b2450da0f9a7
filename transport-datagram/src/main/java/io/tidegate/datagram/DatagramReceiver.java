package io.tidegate.datagram;

import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;

/** Reads datagrams, and drops those that are not authentic. One thread at a time uses it. */
final class DatagramReceiver {
    /** What {@link #next} returns when the socket is empty, or after a datagram that was dropped. */
    static final long EMPTY = -2;

    static final long DROPPED = -1;

    final DatagramChannel channel;
    /** The body of the last datagram. */
    final ByteBuffer body;

    private final Sealer sealer;

    DatagramReceiver(DatagramChannel channel, Sealer sealer, int size) {
        this.channel = channel;
        this.sealer = sealer;
        body = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Returns the next datagram's number. */
    long next() throws IOException {
        try {
            boolean came =
                    channel.isConnected() ? channel.read(body.clear()) > 0 : channel.receive(body.clear()) != null;
            return came ? sealer.open(body.flip()) : EMPTY;
        } catch (SocketException e) {
            return DROPPED; // An ICMP message, which anyone could send. The lifeline tells whether the peer has gone.
        }
    }

    /** Reads the next datagram of a socket that has no peer yet, and takes its sender for that if it is authentic. */
    long meet() throws IOException {
        SocketAddress sender = channel.receive(body.clear());
        long number = sender == null ? EMPTY : sealer.open(body.flip());
        if (number >= 0) {
            channel.connect(sender);
        }
        return number;
    }
}
