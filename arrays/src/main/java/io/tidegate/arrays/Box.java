package io.tidegate.arrays;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Cells of a variable: along each axis, {@code count} indexes from {@code start}, {@code stride} apart. Immutable. */
public final class Box {
    private static final int DIMENSIONS_LIMIT = 8;

    final long[] start;
    final long[] count;
    final long[] stride;
    private final long cells;

    private Box(long[] start, long[] count, long[] stride) {
        this.start = start.clone();
        this.count = count.clone();
        this.stride = stride.clone();
        if (start.length != count.length || start.length != stride.length) {
            throw refusal("has a different number of each");
        } else if (start.length > DIMENSIONS_LIMIT) {
            throw refusal("has more than " + DIMENSIONS_LIMIT + " dimensions");
        }
        long product = 1;
        for (int axis = 0; axis < start.length; axis++) {
            if (start[axis] < 0 || count[axis] < 0 || stride[axis] < 1) {
                throw refusal("needs starts and counts of 0 or more, and strides of 1 or more");
            } else if (count[axis] > (Long.MAX_VALUE - start[axis]) / stride[axis]
                    || (count[axis] > 0 && product > Long.MAX_VALUE / count[axis])) {
                throw refusal("is too large to count");
            }
            product *= count[axis];
        }
        cells = product;
    }

    /**
     * {@return the cells from {@code start}, with none left out}
     *
     * @throws IllegalArgumentException if a number is negative, or the lengths differ or are over 8
     */
    public static Box of(long[] start, long[] count) {
        return new Box(
                start, count, LongStream.generate(() -> 1).limit(start.length).toArray());
    }

    /** {@return every {@code stride}th cell from {@code start}, {@code count} of them along each axis} */
    public static Box of(long[] start, long[] count, long[] stride) {
        return new Box(start, count, stride);
    }

    /** {@return all the cells of a shape} */
    public static Box whole(long... shape) {
        return of(new long[shape.length], shape);
    }

    /** {@return the first index along each axis} */
    public long[] start() {
        return start.clone();
    }

    /** {@return how many indexes it has along each axis} */
    public long[] count() {
        return count.clone();
    }

    /** {@return the distance between its indexes along each axis} */
    public long[] stride() {
        return stride.clone();
    }

    /** {@return how many cells it has, which is 1 for a scalar} */
    public long cells() {
        return cells;
    }

    /** Returns the cells of this box that lie within one that has no strides. */
    Box within(Box other) {
        long[] from = start.clone();
        long[] taken = new long[start.length];
        for (int axis = 0; axis < from.length; axis++) {
            long before = indexesBelow(axis, other.start[axis]);
            taken[axis] = indexesBelow(axis, other.start[axis] + other.count[axis]) - before;
            from[axis] += before * stride[axis];
        }
        return new Box(from, taken, stride);
    }

    /** Returns those of its cells whose place along an axis is from {@code first} to before {@code end}. */
    Box cut(int axis, long first, long end) {
        long[] from = start.clone();
        long[] taken = count.clone();
        from[axis] += first * stride[axis];
        taken[axis] = end - first;
        return new Box(from, taken, stride);
    }

    /** Returns the index after its last along an axis. */
    long end(int axis) {
        return count[axis] == 0 ? start[axis] : start[axis] + (count[axis] - 1) * stride[axis] + 1;
    }

    private long indexesBelow(int axis, long bound) {
        return bound <= start[axis] ? 0 : Math.min(count[axis], (bound - start[axis] - 1) / stride[axis] + 1);
    }

    private IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException("a box of start " + Arrays.toString(start) + ", count "
                + Arrays.toString(count) + " and stride " + Arrays.toString(stride) + " " + why);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Box box
                && Arrays.equals(start, box.start)
                && Arrays.equals(count, box.count)
                && Arrays.equals(stride, box.stride);
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(new long[][] {start, count, stride});
    }

    /** {@return it as slices, such as {@code [0:64, 8:17:4]}} */
    @Override
    public String toString() {
        return IntStream.range(0, start.length)
                .mapToObj(axis -> start[axis] + ":" + end(axis) + (stride[axis] == 1 ? "" : ":" + stride[axis]))
                .collect(Collectors.joining(", ", "[", "]"));
    }
}
