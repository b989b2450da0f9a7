package io.tidegate.cli.perf;

import io.tidegate.Publication;
import io.tidegate.TidegateException;
import io.tidegate.cli.perf.Traffic.Small;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Times pings, sending each when the one before has come back. From the first ping on it belongs to the network thread,
 * which hands the times over through a future.
 */
final class RoundTrips {
    private static final int LIMIT = 1 << 21;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Publication<Small> pings;
    private final Duration warmUp;
    private final Duration duration;
    private final CompletableFuture<long[]> done = new CompletableFuture<>();
    private final long[] nanos = new long[LIMIT];
    private int count;
    private long number;
    private long sent;
    private long warm;

    RoundTrips(Publication<Small> pings, Duration warmUp, Duration duration) {
        this.pings = pings;
        this.warmUp = warmUp;
        this.duration = duration;
    }

    Latency measure() throws InterruptedException {
        pings.submit(Small.of(0));
        try {
            return Latency.of(done.get(warmUp.plus(duration).plus(PATIENCE).toNanos(), TimeUnit.NANOSECONDS));
        } catch (ExecutionException e) {
            throw new TidegateException(
                    "the round trips failed: "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage(),
                    e);
        } catch (TimeoutException e) {
            throw new TidegateException("the other end has stopped returning pings; see what it printed", e);
        }
    }

    void returned(Small echo) {
        long now = System.nanoTime();
        try {
            echo.check(number);
            if (number == 0) {
                warm = now + warmUp.toNanos();
            } else if (sent - warm >= 0) {
                nanos[count++] = now - sent;
            }
            if (count == LIMIT || (count > 0 && now - warm >= duration.toNanos())) {
                done.complete(Arrays.copyOf(nanos, count));
            } else {
                Small ping = Small.of(++number);
                sent = System.nanoTime();
                pings.submit(ping);
            }
        } catch (TidegateException e) {
            fail(e);
        }
    }

    /** Any thread may call it. */
    void fail(Throwable cause) {
        done.completeExceptionally(cause);
    }
}
