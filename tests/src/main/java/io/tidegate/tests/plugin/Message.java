package io.tidegate.tests.plugin;

import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A frame of this transport's own. All have one layout: three 64-bit numbers, then any bytes.
 *
 * @param id the sender's number for a large event
 * @param offset with {@code count}, the range that a FETCH asks for
 */
record Message(int type, long id, long offset, long count, ByteBuffer bytes) {
    /** Asks for a range of a body. */
    static final int FETCH = Frames.FIRST_TRANSPORT_TYPE;
    /** Answers the oldest open FETCH, wholly or in part. */
    static final int DATA = FETCH + 1;

    private static final int NUMBERS = 3 * Long.BYTES;
    static final int MAX_BYTES = Frames.CONTROL_LIMIT - Frames.HEADER - NUMBERS;

    /** Reads the frame at an index. The message is valid for as long as the buffer keeps that frame. */
    static Message read(ByteBuffer frames, int at) {
        long header = frames.getLong(at);
        int payload = at + Frames.HEADER;
        int bytes = Frames.length(header) - Frames.HEADER - NUMBERS;
        expect(bytes >= 0, "a frame that is too short");
        return new Message(
                Frames.type(header),
                frames.getLong(payload),
                frames.getLong(payload + Long.BYTES),
                frames.getLong(payload + 2 * Long.BYTES),
                frames.slice(payload + NUMBERS, bytes).order(ByteOrder.LITTLE_ENDIAN));
    }

    void sendThrough(LinkHost host) {
        var payload = ByteBuffer.allocate(NUMBERS + bytes.remaining()).order(ByteOrder.LITTLE_ENDIAN);
        payload.putLong(id).putLong(offset).putLong(count).put(bytes.duplicate());
        host.send(type, Frames.CRITICAL, payload.flip());
    }

    /** Checks something that the peer sent. */
    static void expect(boolean sound, String fault) {
        if (!sound) {
            throw new Malformed("the peer sent " + fault);
        }
    }

    /** The peer broke the protocol. */
    static final class Malformed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Malformed(String reason) {
            super(reason);
        }
    }
}
