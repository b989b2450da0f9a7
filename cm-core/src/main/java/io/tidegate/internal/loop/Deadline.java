package io.tidegate.internal.loop;

import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** A point on the monotonic clock, or never. One thread at a time uses it. */
public final class Deadline {

    private final Duration timeout;
    private final long nanos;
    private final LongSupplier clock;
    private long start;

    Deadline(Duration timeout, LongSupplier clock, long start) {
        this.clock = clock;
        this.start = start;
        this.timeout = timeout;
        this.nanos = nanos(timeout);
    }

    public static Deadline after(Duration timeout) {
        return new Deadline(timeout, System::nanoTime, System.nanoTime());
    }

    /** Returns a deadline that started when this one did. */
    public Deadline withTimeout(Duration other) {
        return new Deadline(other, clock, start);
    }

    /** Converts a timeout, so that a negative one is none and a huge one is {@link Long#MAX_VALUE}. */
    public static long nanos(Duration timeout) {
        return timeout.isNegative() ? 0 : TimeUnit.NANOSECONDS.convert(timeout);
    }

    /** Returns the time left: 0 once it has passed, and always {@link Long#MAX_VALUE} for never. */
    public long remaining() {
        return nanos == Long.MAX_VALUE ? nanos : Math.max(0, nanos - (clock.getAsLong() - start));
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
