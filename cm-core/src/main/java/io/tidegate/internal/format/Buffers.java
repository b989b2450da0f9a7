package io.tidegate.internal.format;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * Allocates the buffers that events are encoded, queued and decoded in. They are direct while there is direct memory,
 * since one heap buffer slows the compiled codecs for good. After that the heap stands in: an event is queued when it
 * has already reached some subscribers, which is too late to fail. Thread-safe.
 */
public final class Buffers {
    /** The JDK collects and sleeps for half a second before it refuses direct memory, so it is not asked again at once. */
    private static final long SHORTAGE_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static volatile long shortUntil = System.nanoTime();

    private Buffers() {}

    /** Returns a new little-endian buffer. */
    public static ByteBuffer allocate(int capacity) {
        if (System.nanoTime() - shortUntil >= 0) {
            try {
                return ByteBuffer.allocateDirect(capacity).order(ByteOrder.LITTLE_ENDIAN);
            } catch (OutOfMemoryError e) {
                shortUntil = System.nanoTime() + SHORTAGE_NANOS;
                LoggerFactory.getLogger("io.tidegate.ConnectionManager")
                        .warn("Direct memory has run out, so events are kept on the heap; raise"
                                + " -XX:MaxDirectMemorySize, or lower queue");
            }
        }
        return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
    }
}
