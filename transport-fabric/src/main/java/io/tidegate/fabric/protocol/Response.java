package io.tidegate.fabric.protocol;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a RESPONSE frame.
 *
 * @param failure null if the body was copied
 */
record Response(long id, @Nullable String failure) {
    static final int TYPE = Request.TYPE + 1;

    ByteBuffer encode() {
        byte[] text = failure == null ? new byte[0] : Reasons.encode(failure);
        return ByteBuffer.allocate(Long.BYTES + text.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(id)
                .put(text)
                .flip();
    }

    static Response decode(ByteBuffer in) throws IOException {
        if (in.remaining() < Long.BYTES) {
            throw new IOException("a RESPONSE of only " + in.remaining() + " bytes");
        }
        long id = in.getLong();
        return new Response(id, in.hasRemaining() ? Reasons.decode(in) : null);
    }
}
