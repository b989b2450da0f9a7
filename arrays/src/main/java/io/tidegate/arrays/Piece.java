package io.tidegate.arrays;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The event that one writer submits for one step.
 *
 * @param abandoned how many steps this writer began since its last piece, and did not send
 * @param blocks the first holds all the small parts, and is never empty, so that a writer can be only so many steps ahead
 */
record Piece(long step, int rank, int ranks, long abandoned, List<Part> parts, List<Block> blocks) {
    static final int RANKS_LIMIT = 1 << 20;

    /** One box of a variable, whose cells lie in one of the blocks from a byte offset. */
    @SuppressWarnings("ArrayRecordComponent") // the arrays are only read
    record Part(
            String name,
            ElementType type,
            long[] shape,
            List<String> dimensions,
            byte[] attributes,
            long[] start,
            long[] count,
            Order order,
            int block,
            long offset) {
        static Part of(Variable variable, Box box, Order order, int block, long offset) {
            return new Part(
                    variable.name(),
                    variable.type(),
                    variable.shape(),
                    variable.dimensions(),
                    variable.attributes().toBytes(),
                    box.start,
                    box.count,
                    order,
                    block,
                    offset);
        }

        Variable variable() {
            return Variable.of(name, type, shape)
                    .withDimensions(dimensions.toArray(String[]::new))
                    .withAttributes(AttrList.readFrom(ByteBuffer.wrap(attributes)));
        }
    }

    static void checkRank(int rank, int ranks) {
        if (rank < 0 || rank >= ranks || ranks > RANKS_LIMIT) {
            throw new IllegalArgumentException("there is no rank " + rank + " of " + ranks
                    + ": ranks count from 0, and there are at most " + RANKS_LIMIT);
        }
    }
}
