package io.tidegate.internal.loop;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Waits for a call that was handed to the loop. */
final class Calls {
    private static final long LOOK_MILLIS = 50;

    private Calls() {}

    static void await(CompletableFuture<?> done, BooleanSupplier loopStopped) {
        boolean interrupted = false;
        try {
            while (true) {
                boolean stopped = loopStopped.getAsBoolean();
                try {
                    done.get(stopped ? 0 : LOOK_MILLIS, TimeUnit.MILLISECONDS);
                    return;
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (TimeoutException e) {
                    if (stopped) {
                        throw new ClosedException("the manager is closed", e);
                    }
                } catch (ExecutionException e) {
                    if (e.getCause() instanceof RuntimeException failure) {
                        throw failure;
                    }
                    throw new TidegateException("the network loop failed: " + e.getCause(), e);
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
