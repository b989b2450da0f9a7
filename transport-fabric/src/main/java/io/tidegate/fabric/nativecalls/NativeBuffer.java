package io.tidegate.fabric.nativecalls;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Zeroed native memory for arguments and results, valid while this is reachable. It belongs to whoever made it. */
final class NativeBuffer {
    final ByteBuffer bytes;
    final long address;

    NativeBuffer(int size) {
        bytes = ByteBuffer.allocateDirect(size).order(ByteOrder.nativeOrder());
        address = Libc.addressOf(bytes);
    }
}
