package io.tidegate.stone;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A graph's own threads: a clock, and a worker for ticks and ends. A further worker is added only while a task is kept
 * waiting by others that block. Idle ones expire. Thread-safe.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the clock's tasks only queue or count other tasks
final class GraphThreads {
    private static final long WATCH_MILLIS = 20;
    private static final long EXPIRY_SECONDS = 10;

    private final ScheduledThreadPoolExecutor clock;
    private final ThreadPoolExecutor pool;
    private final AtomicBoolean watching = new AtomicBoolean();
    private final AtomicLong begun = new AtomicLong();

    @SuppressWarnings("ErroneousThreadPoolConstructorChecker") // the watch adds threads, by way of the core size
    GraphThreads() {
        var afterClose = new ThreadPoolExecutor.DiscardPolicy();
        clock = new ScheduledThreadPoolExecutor(1, named("tidegate-stone-clock"), afterClose);
        clock.setRemoveOnCancelPolicy(true);
        pool = new ThreadPoolExecutor(
                1,
                Integer.MAX_VALUE,
                EXPIRY_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                named("tidegate-stone"),
                afterClose);
    }

    private static ThreadFactory named(String name) {
        return task -> {
            var thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        };
    }

    /** Runs a task that may block. */
    void run(Runnable task) {
        pool.execute(() -> {
            begun.incrementAndGet();
            task.run();
        });
        watch();
    }

    /** Repeats a task that must not block. */
    Future<?> every(Duration period, Runnable task) {
        long nanos = TimeUnit.NANOSECONDS.convert(period);
        return clock.scheduleAtFixedRate(task, nanos, nanos, TimeUnit.NANOSECONDS);
    }

    private void watch() {
        if (!pool.getQueue().isEmpty() && watching.compareAndSet(false, true)) {
            long before = begun.get();
            clock.schedule(() -> look(before), WATCH_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private void look(long before) {
        int threads = pool.getPoolSize();
        if (begun.get() == before && !pool.getQueue().isEmpty() && pool.getActiveCount() >= threads) {
            // Raising the core size starts a thread, and lowering it again lets that thread expire.
            pool.setCorePoolSize(threads + 1);
            pool.setCorePoolSize(1);
        }
        watching.set(false);
        watch();
    }

    void close() {
        clock.shutdownNow();
        pool.shutdown();
    }
}
