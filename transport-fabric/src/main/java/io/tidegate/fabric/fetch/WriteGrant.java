package io.tidegate.fabric.fetch;

import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The payload of a WRITE frame, which lets the sender write exposed bytes into the receiver's memory. A WRITTEN frame answers it.
 *
 * @param source the bytes, as for a FETCH but of any length
 */
public record WriteGrant(long serial, Fetch source, long targetAddress, long targetKey) {
    public static final int TYPE = Frames.FIRST_TRANSPORT_TYPE + 4;
    public static final int WRITTEN_TYPE = TYPE + 1;

    private static final int BYTES = 44;

    /** The answer. Unless the bytes are {@code there}, none of them can land any more, and they must be fetched. */
    record Written(long serial, boolean there) {
        ByteBuffer encode() {
            return allocate(Long.BYTES + 1)
                    .putLong(serial)
                    .put((byte) (there ? 1 : 0))
                    .flip();
        }

        static Written decode(ByteBuffer in) throws IOException {
            if (in.remaining() <= Long.BYTES) {
                throw new IOException("a WRITTEN of only " + in.remaining() + " bytes");
            }
            return new Written(in.getLong(), in.get() != 0);
        }
    }

    ByteBuffer encode() {
        return allocate(BYTES)
                .putLong(serial)
                .put(source.encode())
                .putLong(targetAddress)
                .putLong(targetKey)
                .flip();
    }

    static WriteGrant decode(ByteBuffer in) throws IOException {
        if (in.remaining() < BYTES) {
            throw new IOException("a WRITE of only " + in.remaining() + " bytes");
        }
        return new WriteGrant(in.getLong(), Fetch.decode(in, Integer.MAX_VALUE), in.getLong(), in.getLong());
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
