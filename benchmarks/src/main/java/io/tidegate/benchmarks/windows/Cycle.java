package io.tidegate.benchmarks.windows;

import java.time.Instant;
import java.util.concurrent.locks.LockSupport;

/** The job's rhythm: each period is a foreground phase, then a window. Times are nanoseconds since the epoch. */
final class Cycle {
    static final long MILLI = 1_000_000;
    static final long PERIOD = 200 * MILLI;
    static final long FOREGROUND = 80 * MILLI;
    static final double OPEN_SHARE = (double) (PERIOD - FOREGROUND) / PERIOD;
    static final String SCHEDULE =
            "pull.period=" + PERIOD / MILLI + "ms, pull.windows=" + FOREGROUND / MILLI + "ms.." + PERIOD / MILLI + "ms";

    private Cycle() {}

    static long now() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000_000 + now.getNano();
    }

    static long nextPeriod(long time) {
        return (time / PERIOD + 1) * PERIOD;
    }

    /** Tells whether all of an interval lies in one window. */
    static boolean inOneWindow(long from, long to) {
        return from % PERIOD >= FOREGROUND && to <= nextPeriod(from);
    }

    static void sleepUntil(long time) {
        for (long left = time - now(); left > 0; left = time - now()) {
            LockSupport.parkNanos(left);
        }
    }
}
