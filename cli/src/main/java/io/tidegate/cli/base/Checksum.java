package io.tidegate.cli.base;

import io.tidegate.Block;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** The checksum by which a command tells that a block arrived intact. */
public final class Checksum {
    private Checksum() {}

    /** Returns the CRC-32C of the whole block. */
    public static long of(Block block) {
        var crc = new CRC32C();
        for (ByteBuffer part : block.buffers()) {
            crc.update(part);
        }
        return crc.getValue();
    }
}
