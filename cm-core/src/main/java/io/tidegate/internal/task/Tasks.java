package io.tidegate.internal.task;

import io.tidegate.Action;
import io.tidegate.ClosedException;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.HandlerThread;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delayed and periodic actions, run one at a time on a thread that starts with the first. Thread-safe. */
public final class Tasks {
    private static final Logger LOG = LoggerFactory.getLogger(Task.class);

    private final FailureLog failures = new FailureLog(LOG);
    private final ScheduledThreadPoolExecutor timer;

    public Tasks(String threadName) {
        timer = new ScheduledThreadPoolExecutor(1, work -> new HandlerThread(threadName, work));
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    }

    public Task after(Duration delay, Action action) {
        return start(new Timed(action, 0), Deadline.nanos(delay));
    }

    public Task every(Duration period, Action action) {
        long nanos = Deadline.nanos(period);
        if (nanos == 0) {
            throw new IllegalArgumentException("a task's period must be positive, not " + period);
        }
        return start(new Timed(action, nanos), nanos);
    }

    /** Starts no further action. */
    public void stop() {
        timer.shutdown();
    }

    /** Stops, and lets a running action finish by the deadline. */
    public void close(Deadline deadline) {
        stop();
        try {
            if (!(Thread.currentThread() instanceof HandlerThread)
                    && !timer.awaitTermination(deadline.remaining(), TimeUnit.NANOSECONDS)) {
                LOG.warn("a task is still running as its manager closes");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static Task start(Timed task, long nanos) {
        if (!task.schedule(nanos)) {
            throw new ClosedException("the manager is closed");
        }
        return task;
    }

    private final class Timed implements Task {
        private final Action action;
        private final long period;
        private final long origin = System.nanoTime();
        private @Nullable Future<?> next;
        private volatile boolean closed;

        Timed(Action action, long period) {
            this.action = Objects.requireNonNull(action, "action");
            this.period = period;
        }

        synchronized boolean schedule(long nanos) {
            try {
                next = closed ? null : timer.schedule(this::run, nanos, TimeUnit.NANOSECONDS);
                return true;
            } catch (RejectedExecutionException managerClosed) {
                return false;
            }
        }

        private void run() {
            if (closed || timer.isShutdown()) {
                return;
            }
            try {
                action.run();
            } catch (Throwable thrown) {
                failures.warn(new TidegateException("a task threw " + thrown, thrown));
            }
            if (period > 0) {
                // Aiming at the next beat avoids both drift and a burst of calls after a stall.
                schedule(period - (System.nanoTime() - origin) % period);
            }
        }

        @Override
        public synchronized void close() {
            closed = true;
            if (next != null) {
                next.cancel(false);
            }
        }
    }
}
