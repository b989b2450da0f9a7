package io.tidegate;

import java.util.ArrayList;
import java.util.List;

/**
 * Bytes to {@linkplain Block#pull pull} from a block: one run, repeated at up to eight strides. They ascend and do not
 * overlap. A column of a matrix of doubles is {@code Ranges.of(8 * column, 8).repeat(rows, 8 * columns)}. Immutable.
 *
 * @param offset where the first run starts, in bytes
 * @param run the bytes in each run
 * @param repeats the innermost first
 */
public record Ranges(long offset, long run, List<Repeat> repeats) {
    private static final int REPEATS_LIMIT = 8;

    /**
     * Takes all that is within it so many times.
     *
     * @param count at least 1
     * @param stride the bytes from the start of one time to the start of the next
     */
    public record Repeat(long count, long stride) {}

    /**
     * Checks the ranges, and joins runs that touch.
     *
     * @throws IllegalArgumentException if a number is negative or too large, or runs would overlap
     */
    public Ranges {
        if (offset < 0 || run < 0 || run > Long.MAX_VALUE - offset) {
            throw new IllegalArgumentException("no block has " + run + " bytes at offset " + offset);
        }
        List<Repeat> kept = new ArrayList<>();
        long extent = run;
        for (Repeat repeat : repeats) {
            long wider = widen(extent, repeat, Long.MAX_VALUE - offset);
            if (kept.isEmpty() && repeat.stride == run) {
                run = wider;
            } else if (repeat.count > 1) {
                kept.add(repeat);
            }
            extent = wider;
        }
        if (kept.size() > REPEATS_LIMIT) {
            throw new IllegalArgumentException("ranges may have " + REPEATS_LIMIT + " strides, not " + kept.size());
        }
        repeats = List.copyOf(kept);
    }

    /** {@return one run of {@code length} bytes, from byte {@code offset}} */
    public static Ranges of(long offset, long length) {
        return new Ranges(offset, length, List.of());
    }

    /** {@return these ranges {@code count} times, each starting {@code stride} bytes after the one before} */
    public Ranges repeat(long count, long stride) {
        List<Repeat> more = new ArrayList<>(repeats);
        more.add(new Repeat(count, stride));
        return new Ranges(offset, run, more);
    }

    /** {@return the bytes in all the runs} */
    public long length() {
        return repeats.stream().mapToLong(Repeat::count).reduce(run, Math::multiplyExact);
    }

    /** {@return the offset after the last run} */
    public long end() {
        return offset
                + run
                + repeats.stream()
                        .mapToLong(repeat -> (repeat.count - 1) * repeat.stride)
                        .sum();
    }

    private static long widen(long extent, Repeat repeat, long limit) {
        if (repeat.count < 1) {
            throw new IllegalArgumentException("ranges cannot be repeated " + repeat.count + " times");
        } else if (repeat.count == 1) {
            return extent;
        } else if (repeat.stride < extent) {
            throw new IllegalArgumentException(
                    "ranges that span " + extent + " bytes would overlap at a stride of " + repeat.stride);
        } else if (repeat.stride > (limit - extent) / (repeat.count - 1)) {
            throw new IllegalArgumentException(
                    "no block has room for " + repeat.count + " strides of " + repeat.stride + " bytes");
        }
        return extent + (repeat.count - 1) * repeat.stride;
    }
}
