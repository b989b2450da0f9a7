package io.tidegate.internal.task;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Work that may block, and runs on some thread of an executor when it is asked for. One run is under way at most, and a
 * request during a run brings one more. Thread-safe.
 */
public final class Worker {
    private final Executor executor;
    private final Runnable work;
    private final AtomicInteger requests = new AtomicInteger();
    private final Runnable drain = this::drain;

    /** The work must not throw. */
    public Worker(Executor executor, Runnable work) {
        this.executor = executor;
        this.work = work;
    }

    public void request() {
        if (requests.get() < 2 && requests.getAndIncrement() == 0) {
            executor.execute(drain);
        }
    }

    private void drain() {
        do {
            requests.set(1);
            work.run();
        } while (!requests.compareAndSet(1, 0));
    }
}
