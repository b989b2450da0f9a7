package io.tidegate.internal.loop;

import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A point on the monotonic clock, or never. One thread at a time uses it. */
public final class Deadline {
    private static final long HARDLY_ANY_NANOS = 100_000_000;

    private final Duration timeout;
    private final long nanos;
    private long start = System.nanoTime();

    private Deadline(Duration timeout) {
        this.timeout = timeout;
        this.nanos = nanos(timeout);
    }

    public static Deadline after(Duration timeout) {
        return new Deadline(timeout);
    }

    /** Converts a timeout, so that a negative one is none and a huge one is {@link Long#MAX_VALUE}. */
    public static long nanos(Duration timeout) {
        return timeout.isNegative() ? 0 : TimeUnit.NANOSECONDS.convert(timeout);
    }

    /** Returns the time left: 0 once it has passed, and always {@link Long#MAX_VALUE} for never. */
    public long remaining() {
        return nanos == Long.MAX_VALUE ? nanos : Math.max(0, nanos - (System.nanoTime() - start));
    }

    /** Returns the time left as a timeout, which reads as the whole one in messages if hardly any has passed. */
    public Duration rounded() {
        long left = remaining();
        return nanos - left < HARDLY_ANY_NANOS ? timeout : Duration.ofMillis(TimeUnit.NANOSECONDS.toMillis(left));
    }

    /** Leaves out time that was spent waiting for a pull window. */
    public void excuse(long waited) {
        start += waited;
    }

    @Override
    public String toString() {
        return Units.formatDuration(timeout);
    }
}
