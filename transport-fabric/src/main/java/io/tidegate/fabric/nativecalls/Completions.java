package io.tidegate.fabric.nativecalls;

import io.tidegate.fabric.nativecalls.Abi.FiCqErrEntry;
import io.tidegate.fabric.nativecalls.Abi.FiCqMsgEntry;
import io.tidegate.fabric.nativecalls.Abi.FiOpsCq;
import io.tidegate.fabric.nativecalls.Abi.FiOpsFabric;
import io.tidegate.fabric.nativecalls.Abi.FidCq;
import io.tidegate.fabric.nativecalls.Abi.FidFabric;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's one completion queue, for both directions, and its event queue if it has one. It is used under the same
 * lock as its endpoint.
 */
public final class Completions {
    private static final int BATCH = 64;

    private final Libfabric library;
    private final long fabric;
    private final long queue;
    private final long read;
    private final long tryWait;
    private final NativeBuffer entries = new NativeBuffer(BATCH * FiCqMsgEntry.BYTES);
    private final ErrorEntry error;
    private final @Nullable FabricEventQueue events;
    private final NativeBuffer waitList = new NativeBuffer(8);

    /** Takes the ends of operations. */
    public interface Sink {
        /** An operation succeeded; {@code length} has a meaning only for a receive. */
        void completed(long context, long length);

        /** An operation failed; {@code context} is 0 where the provider does not say which. */
        void failed(long context, String cause);
    }

    Completions(Libfabric library, long fabric, long queue, @Nullable FabricEventQueue events) {
        this.events = events;
        error = new ErrorEntry(library, queue, Fids.function(queue, FidCq.OPS, FiOpsCq.STRERROR));
        this.library = library;
        this.fabric = fabric;
        this.queue = queue;
        read = Fids.function(queue, FidCq.OPS, FiOpsCq.READ);
        tryWait = Fids.function(fabric, FidFabric.OPS, FiOpsFabric.TRYWAIT);
        waitList.bytes.putLong(0, queue);
    }

    /** Lets the provider make progress, hands on a batch of completions, and returns their number. */
    public int poll(Sink sink) throws FabricException {
        int count = (int) Native.call(read, queue, entries.address, BATCH);
        if (count == -Abi.FI_EAGAIN) {
            return events == null ? 0 : events.poll(sink);
        }
        if (count == -Abi.FI_EAVAIL) {
            return pollError(sink);
        }
        library.check("fi_cq_read", count);
        for (int i = 0; i < count; i++) {
            int entry = i * FiCqMsgEntry.BYTES;
            sink.completed(
                    entries.bytes.getLong(entry + FiCqMsgEntry.OP_CONTEXT),
                    entries.bytes.getLong(entry + FiCqMsgEntry.LEN));
        }
        return count;
    }

    /** Tells whether it is safe to block on the endpoint's descriptor: if not, poll first. */
    public boolean mayWait() {
        return (int) Native.call(tryWait, fabric, waitList.address, 1) == 0;
    }

    private int pollError(Sink sink) throws FabricException {
        int count = (int) Native.call(Fids.function(queue, FidCq.OPS, FiOpsCq.READERR), queue, error.cleared(), 0);
        if (count == 0 || count == -Abi.FI_EAGAIN) {
            return 0;
        }
        library.check("fi_cq_readerr", count);
        sink.failed(
                error.word(FiCqErrEntry.OP_CONTEXT),
                error.describe(FiCqErrEntry.ERR, FiCqErrEntry.PROV_ERRNO, FiCqErrEntry.ERR_DATA));
        return 1;
    }
}
