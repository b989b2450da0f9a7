package io.tidegate.internal.bulk;

import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The payload of a REQUEST: the id, the body's length and the head's length, then the head, and then the transport's
 * locator. Both buffers are used between position and limit.
 */
record RequestFrame(long id, long length, ByteBuffer head, ByteBuffer locator) {
    private static final int NUMBERS = 3;

    ByteBuffer encode() {
        return ByteBuffer.allocate(NUMBERS * Long.BYTES + head.remaining() + locator.remaining())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(id)
                .putLong(length)
                .putLong(head.remaining())
                .put(head.duplicate())
                .put(locator.duplicate())
                .flip();
    }

    /** Reads and checks a frame. The buffers are views of it. */
    static RequestFrame read(Frame frame) {
        long length = frame.number(1);
        long headBytes = frame.number(2);
        ByteBuffer rest = frame.bytesAfter(NUMBERS);
        if (length <= 0 || headBytes < 0 || headBytes > Math.min(Frames.HEAD_LIMIT, rest.limit())) {
            throw new ProtocolException("it offered a body of " + length + " bytes with a head of " + headBytes);
        }
        int split = (int) headBytes;
        return new RequestFrame(
                frame.number(0),
                length,
                rest.slice(0, split).order(ByteOrder.LITTLE_ENDIAN),
                rest.slice(split, rest.limit() - split).order(ByteOrder.LITTLE_ENDIAN));
    }
}
