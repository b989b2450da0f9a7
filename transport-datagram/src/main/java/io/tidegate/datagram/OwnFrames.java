package io.tidegate.datagram;

import io.tidegate.spi.Frames;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The types and layouts of the transport's own frames. docs/internals/wire-datagram.md describes them. */
final class OwnFrames {
    static final int GRANT = Frames.FIRST_TRANSPORT_TYPE;
    static final int DATA = GRANT + 1;
    static final int JOIN = GRANT + 2;
    static final int LEAVE = GRANT + 3;
    static final int UNHEARD = GRANT + 4;

    /** The bytes of a DATA frame before those of the body: header, id and offset. */
    static final int DATA_PREFIX = 3 * Long.BYTES;

    static final int KEY_BYTES = 32;

    private OwnFrames() {}

    /** Asks a subscriber to listen to a group. Its member's number on the link is the low 16 bits of the serial. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Join(long serial, byte[] key, InetSocketAddress group) {
        ByteBuffer encode() {
            byte[] address = group.getAddress().getAddress();
            return allocate(Long.BYTES + KEY_BYTES + Short.BYTES + address.length)
                    .putLong(serial)
                    .put(key)
                    .putShort((short) group.getPort())
                    .put(address)
                    .flip();
        }

        static Join decode(ByteBuffer in) throws IOException {
            long serial = in.getLong();
            byte[] key = new byte[KEY_BYTES];
            int port = in.get(key).getChar();
            byte[] address = new byte[in.remaining()];
            in.get(address);
            InetAddress group = InetAddress.getByAddress(address);
            if (!group.isMulticastAddress()) {
                throw violation("a group at " + group.getHostAddress());
            }
            return new Join(serial, key, new InetSocketAddress(group, port));
        }
    }

    static int memberOf(long serial) {
        return (int) serial & 0xFFFF;
    }

    static ByteBuffer numbers(long... numbers) {
        ByteBuffer payload = allocate(numbers.length * Long.BYTES);
        payload.asLongBuffer().put(numbers);
        return payload;
    }

    static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static ProtocolException violation(String what) {
        return new ProtocolException("the peer broke the datagram protocol: it sent " + what);
    }
}
