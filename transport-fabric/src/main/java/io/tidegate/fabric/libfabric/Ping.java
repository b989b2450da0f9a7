package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.fetch.Fetch;
import io.tidegate.spi.Frames;

/** The frame that only shows that the fabric carries messages. Its payload, of any length, means nothing. */
final class Ping {
    static final int TYPE = Fetch.DATA_TYPE + 2;

    private Ping() {}

    static long header(int length) {
        return Frames.header(length, TYPE, Frames.CRITICAL, 0);
    }
}
