package io.tidegate.fabric.provider;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A lane's sending side, and the hot path. The methods are those of {@link io.tidegate.spi.Link}: any thread calls
 * them, under the connection's write lock, and they never wait. An exception ends the connection.
 */
public interface LaneWriter {
    /**
     * Finds room for one frame, as {@link io.tidegate.spi.Link#claim} does.
     *
     * @return the room; or null, and then {@link LaneHost#writable} follows once there is some
     */
    @Nullable
    ByteBuffer claim(int bytes) throws IOException;

    /** Writes the claimed frame's header and sends it: now, or after {@link LaneHost#requestFlush}. */
    void commit(long header) throws IOException;

    /** Sends what is committed, as far as it can. */
    default void flush() throws IOException {}
}
