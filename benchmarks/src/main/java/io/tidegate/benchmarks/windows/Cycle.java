package io.tidegate.benchmarks.windows;

import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** The wall clock, in nanoseconds since the epoch. */
final class Cycle {
    static final long MILLI = 1_000_000;

    private Cycle() {}

    static long now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }

    static void sleepUntil(long time) {
        for (long left = time - now(); left > 0; left = time - now()) {
            LockSupport.parkNanos(left);
        }
    }
}
