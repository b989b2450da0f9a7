package io.tidegate.fabric.local;

import io.tidegate.fabric.fetch.Fetch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of a RETIRE frame: the sender is done with a shared slab, so the receiver should drop its mapping. */
record Retire(int slab) {
    static final int TYPE = Fetch.TYPE + 2;

    ByteBuffer encode() {
        return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(0, slab);
    }

    static Retire decode(ByteBuffer in) throws IOException {
        if (in.remaining() < Integer.BYTES) {
            throw new IOException("a RETIRE of only " + in.remaining() + " bytes");
        }
        return new Retire(in.getInt());
    }
}
