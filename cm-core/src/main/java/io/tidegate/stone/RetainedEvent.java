package io.tidegate.stone;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.ArrayList;
import java.util.List;

/** An event that outlives the call that brought it, with leases of its own on its blocks and a share in its receipt. */
record RetainedEvent(Object event, AttrList attributes, SharedReceipt receipt, List<Block> leases) {
    static RetainedEvent of(Object event, AttrList attributes, SharedReceipt receipt) {
        if (!EventBlocks.mayBeIn(event)) {
            return new RetainedEvent(event, attributes, receipt.retain(), List.of());
        }
        List<Block> leases = new ArrayList<>();
        try {
            return new RetainedEvent(EventBlocks.retain(event, leases), attributes, receipt.retain(), leases);
        } catch (RuntimeException e) {
            leases.forEach(Block::close);
            throw e;
        }
    }

    void release() {
        leases.forEach(Block::close);
        receipt.release();
    }

    /** Releases an event that was not handled. */
    void fail(RuntimeException cause) {
        receipt.fail(cause);
        release();
    }
}
