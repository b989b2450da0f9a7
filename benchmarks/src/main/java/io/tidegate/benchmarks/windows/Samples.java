package io.tidegate.benchmarks.windows;

import java.util.Arrays;

/** Durations in nanoseconds, all of them kept. The thread that measures owns it. */
final class Samples {
    private long[] nanos = new long[4096];
    private int count;

    void add(long sample) {
        if (count == nanos.length) {
            nanos = Arrays.copyOf(nanos, 2 * count);
        }
        nanos[count++] = sample;
    }

    int count() {
        return count;
    }

    /** Returns, in milliseconds, the least sample that so many percent of them do not exceed. */
    double percentile(int percent) {
        if (count == 0) {
            throw new IllegalStateException("nothing was measured");
        }
        Arrays.sort(nanos, 0, count);
        return nanos[(int) ((percent * (long) count + 99) / 100) - 1] / 1e6;
    }
}
