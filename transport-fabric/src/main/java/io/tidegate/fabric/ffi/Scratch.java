package io.tidegate.fabric.ffi;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Zeroed native memory for arguments and results, valid while this is reachable. It belongs to whoever made it. */
final class Scratch {
    final ByteBuffer bytes;
    final long address;

    Scratch(int size) {
        bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
        address = Libc.addressOf(bytes);
    }
}
