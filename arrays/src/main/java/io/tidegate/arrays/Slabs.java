package io.tidegate.arrays;

import java.util.stream.IntStream;

/** Cuts a shape into a regular grid of slabs, each of which is one run of cells in a given order. Immutable. */
final class Slabs {
    /** The shape of a whole slab. One at the grid's edge is the first part of that. */
    final long[] shape;

    private final long[] whole;
    private final int[] axes;

    Slabs(long[] whole, Order order, long mostCells) {
        this.whole = whole;
        axes = order.axes(whole.length);
        shape = new long[whole.length];
        long room = mostCells;
        for (int axis : axes) {
            long length = Math.max(1, whole[axis]);
            shape[axis] = divideUp(length, divideUp(length, room));
            room = shape[axis] == length ? room / length : 1;
        }
    }

    /** Returns how many there are, which is none if the shape has no cells. */
    long count() {
        return IntStream.of(axes)
                .mapToLong(axis -> divideUp(whole[axis], shape[axis]))
                .reduce(1, Math::multiplyExact);
    }

    /** Returns one of them. They are numbered in the order of their cells. */
    Box get(long number) {
        long[] start = new long[whole.length];
        long[] count = new long[whole.length];
        long rest = number;
        for (int axis : axes) {
            long along = divideUp(whole[axis], shape[axis]);
            start[axis] = rest % along * shape[axis];
            count[axis] = Math.min(shape[axis], whole[axis] - start[axis]);
            rest /= along;
        }
        return Box.of(start, count);
    }

    private static long divideUp(long dividend, long divisor) {
        return -Math.floorDiv(-dividend, divisor);
    }
}
