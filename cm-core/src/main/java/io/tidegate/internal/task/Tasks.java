package io.tidegate.internal.task;

import io.tidegate.Action;
import io.tidegate.ClosedException;
import io.tidegate.Task;
import io.tidegate.TidegateException;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Delayed and periodic actions. The loop's timers say when each is due, and one thread runs them. Thread-safe. */
public final class Tasks {
    private static final Logger LOG = LoggerFactory.getLogger(Task.class);

    /** The loop's timers may be this late, so an action is handed over early and its thread waits out the rest. */
    private static final long EARLY_NANOS = 1_000_000;

    private final FailureLog failures = new FailureLog(LOG);
    private final LoopScheduler loop;
    private final SerialExecutor runner;

    public Tasks(LoopScheduler loop, String threadName) {
        this.loop = loop;
        this.runner = new SerialExecutor(threadName);
    }

    public Task after(Duration delay, Action action) {
        return start(action, Deadline.nanos(delay), 0);
    }

    public Task every(Duration period, Action action) {
        long nanos = Deadline.nanos(period);
        if (nanos == 0) {
            throw new IllegalArgumentException("a task's period must be positive, not " + period);
        }
        return start(action, nanos, nanos);
    }

    /** Starts no further action. */
    public void stop() {
        runner.shutdown();
    }

    /** Stops, and lets a running action finish by the deadline. */
    public void close(Deadline deadline) {
        if (!runner.finish(deadline)) {
            LOG.warn("a task is still running as its manager closes");
        }
    }

    private Task start(Action action, long delay, long period) {
        var task = new TimedTask(Objects.requireNonNull(action, "action"), period);
        if (runner.isShutdown()) {
            throw new ClosedException("the manager is closed");
        }
        task.runAt(loop.now() + delay);
        return task;
    }

    private final class TimedTask implements Task {
        private final Action action;
        private final long period;
        private final Timer timer = loop.timer(() -> runner.execute(this::run));
        private final Job updateTimer = new Job(this::updateTimer);
        private volatile long due;
        private volatile boolean closed;

        TimedTask(Action action, long period) {
            this.action = action;
            this.period = period;
        }

        void runAt(long time) {
            due = time;
            if (time - loop.now() > EARLY_NANOS) {
                loop.schedule(updateTimer);
            } else {
                runner.execute(this::run);
            }
        }

        private void updateTimer() {
            timer.set(closed ? Long.MAX_VALUE : due - loop.now() - EARLY_NANOS);
        }

        private void run() {
            for (long left = due - loop.now(); left > 0; left = due - loop.now()) {
                LockSupport.parkNanos(left);
            }
            if (closed || runner.isShutdown()) {
                return;
            }
            try {
                action.run();
            } catch (Throwable thrown) {
                failures.warn(new TidegateException("a task threw " + thrown, thrown));
            }
            if (period > 0) {
                // Aiming at the next multiple of the period avoids both drift and a burst of calls after a stall.
                long now = loop.now();
                runAt(now + period - (now - due) % period);
            }
        }

        @Override
        public void close() {
            closed = true;
            loop.schedule(updateTimer);
        }
    }
}
