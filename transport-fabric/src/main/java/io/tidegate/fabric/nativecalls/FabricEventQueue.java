package io.tidegate.fabric.nativecalls;

import io.tidegate.fabric.nativecalls.Abi.FiEqErrEntry;
import io.tidegate.fabric.nativecalls.Abi.FiOpsEq;
import io.tidegate.fabric.nativecalls.Abi.FidEq;

/** Where a provider reports errors that belong to no operation. It is used under the same lock as its endpoint. */
final class FabricEventQueue {
    private final long queue;
    private final long read;
    private final NativeBuffer kind = new NativeBuffer(Integer.BYTES);
    private final ErrorEntry entry;

    FabricEventQueue(Libfabric library, long queue) {
        this.queue = queue;
        read = Fids.function(queue, FidEq.OPS, FiOpsEq.READ);
        entry = new ErrorEntry(library, queue, Fids.function(queue, FidEq.OPS, FiOpsEq.STRERROR));
    }

    /** Takes one entry, and returns how many errors it has handed on. */
    int poll(Completions.Sink sink) {
        if ((int) Native.call(read, queue, kind.address, entry.address(), ErrorEntry.BYTES, 0, 0) != -Abi.FI_EAVAIL) {
            return 0;
        }
        if ((int) Native.call(Fids.function(queue, FidEq.OPS, FiOpsEq.READERR), queue, entry.cleared(), 0) <= 0) {
            return 0;
        }
        sink.failed(0, entry.describe(FiEqErrEntry.ERR, FiEqErrEntry.PROV_ERRNO, FiEqErrEntry.ERR_DATA));
        return 1;
    }
}
