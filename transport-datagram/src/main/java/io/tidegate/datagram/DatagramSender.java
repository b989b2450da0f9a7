package io.tidegate.datagram;

import io.tidegate.datagram.protocol.PacketSink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;

/** Numbers, seals and sends datagrams. Its owner guards it. */
final class DatagramSender implements PacketSink {
    private final DatagramChannel channel;
    private final Sealer sealer;
    private final ByteBuffer datagram;
    private int size;
    private long number;
    private String lastError = "";

    /** @param channel is connected before the first send */
    DatagramSender(DatagramChannel channel, Sealer sealer, int size) {
        this.channel = channel;
        this.sealer = sealer;
        this.size = size;
        datagram = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Sets the size of the datagrams that follow, up to the first. */
    void resize(int bytes) {
        size = bytes;
    }

    /** Returns what the system last said against a send, as a clause; or nothing. */
    String lastError() {
        return lastError;
    }

    @Override
    public ByteBuffer begin() {
        return datagram.clear()
                .limit(size - Sealer.OVERHEAD + Sealer.NUMBER_BYTES)
                .position(Sealer.NUMBER_BYTES);
    }

    /** What the system does not take, for a full queue or a firewall, is lost as it might be further on. */
    @Override
    public long send() {
        sealer.seal(datagram, number);
        try {
            channel.write(datagram);
        } catch (IOException e) {
            lastError = " (" + e + ")";
        }
        return number++;
    }
}
