package io.tidegate.internal.loop;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits without {@code completeOnTimeout}, whose thread never ends and keeps its first caller's class loader. */
public final class Futures {
    private Futures() {}

    /** Returns the result, or nothing if it fails or is late. An interrupt does not end the wait, and is kept. */
    public static <T> Optional<T> await(Future<T> future, Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return Optional.of(future.get(deadline.remaining(), TimeUnit.NANOSECONDS));
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException | TimeoutException e) {
                    return Optional.empty();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
