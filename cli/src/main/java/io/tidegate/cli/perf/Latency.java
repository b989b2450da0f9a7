package io.tidegate.cli.perf;

import java.util.Arrays;

/** Percentiles of round trips, in nanoseconds. */
record Latency(int count, long p50, long p90, long p99, long p999, long max) {
    /** Takes at least one time, and sorts the array. */
    static Latency of(long[] nanos) {
        Arrays.sort(nanos);
        return new Latency(
                nanos.length,
                rank(nanos, 500),
                rank(nanos, 900),
                rank(nanos, 990),
                rank(nanos, 999),
                rank(nanos, 1000));
    }

    /** Returns the least time that so many thousandths of all do not exceed. */
    private static long rank(long[] sorted, long thousandths) {
        return sorted[(int) ((sorted.length * thousandths + 999) / 1000) - 1];
    }
}
