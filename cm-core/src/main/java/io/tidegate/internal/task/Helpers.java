package io.tidegate.internal.task;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for work that may block, and so must never queue behind other work. Each ends after an idle second. */
public final class Helpers {
    private static final Executor THREADS = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            1,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            work -> new HandlerThread("tidegate-helper", work));

    private Helpers() {}

    public static void run(Runnable work) {
        THREADS.execute(work);
    }
}
