package io.tidegate.stone;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import java.util.ArrayList;
import java.util.List;

/** An event that outlives the call that brought it, with leases of its own on its blocks. */
record Kept(Object event, AttrList attributes, List<Block> leases) {
    static Kept of(Object event, AttrList attributes) {
        if (!Blocks.mayBeIn(event)) {
            return new Kept(event, attributes, List.of());
        }
        List<Block> leases = new ArrayList<>();
        try {
            return new Kept(Blocks.retain(event, leases), attributes, leases);
        } catch (RuntimeException e) {
            leases.forEach(Block::close);
            throw e;
        }
    }

    void release() {
        leases.forEach(Block::close);
    }
}
