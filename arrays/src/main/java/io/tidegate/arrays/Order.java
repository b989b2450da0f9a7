package io.tidegate.arrays;

import java.util.stream.IntStream;

/** How the cells of a box lie in a flat array. */
public enum Order {
    /** The last index changes fastest. */
    C,
    /** The first index changes fastest. */
    FORTRAN;

    /** Returns the axes, the fastest first. */
    int[] axes(int dimensions) {
        return IntStream.range(0, dimensions)
                .map(axis -> this == C ? dimensions - 1 - axis : axis)
                .toArray();
    }

    /** Returns the cells from one index to the next along each axis. */
    long[] strides(long[] count) {
        long[] strides = new long[count.length];
        long cells = 1;
        for (int axis : axes(count.length)) {
            strides[axis] = cells;
            cells *= count[axis];
        }
        return strides;
    }
}
