package io.tidegate.socket;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The buffers between a socket and the core. They start small, so that an idle connection is cheap. */
final class SocketBuffers {
    static final int INITIAL = 4 << 10;

    private SocketBuffers() {}

    static ByteBuffer initial() {
        return ByteBuffer.allocateDirect(INITIAL).order(ByteOrder.LITTLE_ENDIAN);
    }

    /**
     * {@return a buffer that begins with the bytes of {@code old} from {@code from} to {@code to}; or null if there is no
     * memory for it, and the old one will do}
     *
     * @param longestPiece what the buffer must hold at once
     */
    static @Nullable ByteBuffer grow(ByteBuffer old, int from, int to, int capacity, int longestPiece)
            throws IOException {
        try {
            return ByteBuffer.allocateDirect(capacity)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(0, old, from, to - from);
        } catch (OutOfMemoryError e) {
            if (longestPiece <= old.capacity()) {
                return null;
            }
            throw new IOException(
                    "No room for a socket buffer of " + capacity + " bytes. Raise -Xmx or -XX:MaxDirectMemorySize", e);
        }
    }

    /** {@return the index rounded down to where a frame may start} */
    static int aligned(int index) {
        return index & -Long.BYTES;
    }
}
