package io.tidegate.fabric.protocol;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of a CANCEL frame. */
record Cancel(long id) {
    static final int TYPE = Request.TYPE + 2;

    ByteBuffer encode() {
        return ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, id);
    }

    static Cancel decode(ByteBuffer in) throws IOException {
        if (in.remaining() < Long.BYTES) {
            throw new IOException("a CANCEL of only " + in.remaining() + " bytes");
        }
        return new Cancel(in.getLong());
    }
}
