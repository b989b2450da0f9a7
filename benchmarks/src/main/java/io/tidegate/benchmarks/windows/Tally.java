package io.tidegate.benchmarks.windows;

/** What one mode did in all its turns. The thread that measures owns it. */
final class Tally {
    final Samples exchanges = new Samples();

    /** The first exchange of each phase, which a window's overrun would hit. These are in {@link #exchanges} too. */
    final Samples firsts = new Samples();

    final Samples holds = new Samples();
    private long stagedBytes;
    private long nanos;
    private long quietNanos;

    /** The bytes a second that it stages with no foreground, if that was measured. */
    double idleRate;

    void staged(long bytes, long inNanos, long quiet) {
        stagedBytes += bytes;
        nanos += inNanos;
        quietNanos += quiet;
    }

    double bytesPerSecond() {
        return stagedBytes * 1e9 / (double) nanos;
    }

    /** Returns the staged bytes as a share of what a link of this goodput carries outside the foreground phases. */
    double capacityUsed(double goodput) {
        return stagedBytes * 1e9 / (goodput * (double) quietNanos);
    }
}
