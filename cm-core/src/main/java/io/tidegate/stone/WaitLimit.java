package io.tidegate.stone;

import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** How long a call may still wait on monitors. Immutable. */
final class WaitLimit {
    static final WaitLimit FOREVER = new WaitLimit(Units.FOREVER);

    private final Duration timeout;
    private final long start = System.nanoTime();

    WaitLimit(Duration timeout) {
        this.timeout = timeout;
    }

    /** Waits once on a monitor that the caller holds, or returns false if the time has run out. */
    boolean await(Object monitor) {
        long left = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout)) - (System.nanoTime() - start);
        try {
            TimeUnit.NANOSECONDS.timedWait(monitor, left);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidegateException("interrupted while waiting for a stone", e);
        }
        return left > 0;
    }

    @Override
    public String toString() {
        return Units.formatDuration(timeout);
    }
}
