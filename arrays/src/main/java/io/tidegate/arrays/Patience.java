package io.tidegate.arrays;

import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A timeout that several waits share. Immutable. */
final class Patience {
    private final Duration timeout;
    private final long start = System.nanoTime();

    Patience(Duration timeout) {
        this.timeout = timeout;
    }

    /** Returns the time left, which is never negative and fits in nanoseconds. */
    Duration left() {
        long whole = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
        return Duration.ofNanos(Math.max(0, whole - (System.nanoTime() - start)));
    }

    @Override
    public String toString() {
        return Units.formatDuration(timeout);
    }
}
