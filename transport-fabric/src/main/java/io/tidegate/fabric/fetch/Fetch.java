package io.tidegate.fabric.fetch;

import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The payload of a FETCH frame, which asks for exposed bytes. DATA frames bring them, in order and with nothing else. */
public record Fetch(long address, long key, int length) {
    public static final int TYPE = Frames.FIRST_TRANSPORT_TYPE;
    public static final int DATA_TYPE = TYPE + 1;
    public static final int MOST = 128 * 1024;

    private static final int BYTES = 20;

    public ByteBuffer encode() {
        return ByteBuffer.allocate(BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(address)
                .putLong(key)
                .putInt(length)
                .flip();
    }

    static Fetch decode(ByteBuffer in, int most) throws IOException {
        if (in.remaining() < BYTES) {
            throw new IOException("a FETCH of only " + in.remaining() + " bytes");
        }
        Fetch fetch = new Fetch(in.getLong(), in.getLong(), in.getInt());
        if (fetch.length() <= 0 || fetch.length() > most) {
            throw new IOException("a FETCH for " + fetch.length() + " bytes");
        }
        return fetch;
    }
}
