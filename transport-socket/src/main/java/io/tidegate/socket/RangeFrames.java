package io.tidegate.socket;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes and reads the frames that move byte ranges. docs/internals/wire-socket.md describes them. */
final class RangeFrames {
    /** The bytes of a DATA frame before those of the body: header, id and offset. */
    static final int DATA_PREFIX = 24;

    private static final int GRANT = Frames.FIRST_TRANSPORT_TYPE;
    private static final int DATA = GRANT + 1;

    // Where a frame's words are. Only a GRANT has the length.
    private static final int ID = Frames.HEADER;
    private static final int OFFSET = ID + Long.BYTES;
    private static final int LENGTH = OFFSET + Long.BYTES;

    private RangeFrames() {}

    static void sendGrant(LinkHost host, long id, long offset, long length) {
        ByteBuffer payload = ByteBuffer.allocate(3 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        host.send(
                GRANT,
                Frames.CRITICAL,
                payload.putLong(id).putLong(offset).putLong(length).flip());
    }

    /** Fills a little-endian buffer with the start of a DATA frame that carries {@code bytes} of a body. */
    static void putDataPrefix(ByteBuffer prefix, long id, long offset, int bytes) {
        prefix.clear()
                .putLong(Frames.header(DATA_PREFIX + bytes, DATA, Frames.CRITICAL, 0))
                .putLong(id)
                .putLong(offset)
                .flip();
    }

    static boolean isData(long header) {
        return Frames.type(header) == DATA;
    }

    /** Reads the prefix of the DATA frame at {@code at}, and returns the pull that the rest belongs to. */
    static GrantedChunks.Incoming readDataPrefix(ByteBuffer frames, int at, GrantedChunks chunks)
            throws ProtocolException {
        long header = frames.getLong(at);
        requireLength(header, DATA_PREFIX + 1, Integer.MAX_VALUE);
        return chunks.onData(frames.getLong(at + ID), frames.getLong(at + OFFSET), Frames.length(header) - DATA_PREFIX);
    }

    /** Reads the whole frame at {@code at}, which is the transport's but not DATA, and tells if there is now more to send. */
    static boolean read(ByteBuffer frames, int at, GrantQueue grants) throws ProtocolException {
        long header = frames.getLong(at);
        if (Frames.type(header) == GRANT) {
            requireLength(header, LENGTH + Long.BYTES, Frames.CONTROL_LIMIT);
            return grants.add(frames.getLong(at + ID), frames.getLong(at + OFFSET), frames.getLong(at + LENGTH));
        }
        if ((Frames.flags(header) & Frames.CRITICAL) != 0) {
            throw new ProtocolException("The peer sent a critical frame of type " + Frames.type(header)
                    + ", which this version does not know. Upgrade this end");
        }
        return false;
    }

    /** {@return the exception for a peer that sent {@code what}} */
    static ProtocolException violation(String what) {
        return new ProtocolException("The peer broke the socket protocol: it sent " + what);
    }

    private static void requireLength(long header, int least, int most) throws ProtocolException {
        int length = Frames.length(header);
        if (length < least || length > most) {
            throw violation("a frame of type " + Frames.type(header) + " with the impossible length " + length);
        }
    }
}
