package io.tidegate.arrays;

import io.tidegate.Block;
import io.tidegate.Pull;
import io.tidegate.Ranges;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A box that one writer has put, and where its cells lie. */
record WrittenBox(int rank, Box box, Order order, Block block, long offset) {
    /** Throws if the part is none that a writer makes. */
    static WrittenBox of(Piece piece, Piece.Part part, Variable variable) {
        Box box = Box.of(part.start(), part.count());
        variable.check(box);
        Block block = piece.blocks().get(part.block());
        Objects.checkFromIndexSize(
                part.offset(), Math.multiplyExact(box.cells(), part.type().bytes()), block.length());
        return new WrittenBox(piece.rank(), box, Objects.requireNonNull(part.order()), block, part.offset());
    }

    /** Starts to pull cells that lie within it. They come in its order. */
    Pull pull(Box cells, ElementType type) {
        long[] strides = order.strides(box.count);
        long first = 0;
        List<Ranges.Repeat> repeats = new ArrayList<>();
        for (int axis : order.axes(strides.length)) {
            first += (cells.start[axis] - box.start[axis]) * strides[axis];
            if (cells.count[axis] > 1) {
                repeats.add(new Ranges.Repeat(cells.count[axis], cells.stride[axis] * strides[axis] * type.bytes()));
            }
        }
        return block.pull(new Ranges(offset + first * type.bytes(), type.bytes(), repeats));
    }

    @Override
    public String toString() {
        return box + " of writer " + rank;
    }
}
