package io.tidegate.internal.format;

import io.tidegate.Block;
import java.util.List;

/** An event with leases of its own on its blocks, which whoever holds this must close or pass on. */
public record Snapshot<T>(T event, List<Block> blocks) implements AutoCloseable {
    @Override
    public void close() {
        blocks.forEach(Block::close);
    }
}
