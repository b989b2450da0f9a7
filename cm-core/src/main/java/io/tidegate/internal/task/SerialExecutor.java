package io.tidegate.internal.task;

import io.tidegate.internal.loop.Deadline;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Runs the user's code in order, on a thread that exists only while it is used. Thread-safe. */
final class SerialExecutor extends ThreadPoolExecutor {
    private static final long EXPIRY_SECONDS = 5;

    SerialExecutor(String threadName) {
        super(
                0,
                1,
                EXPIRY_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> new HandlerThread(threadName, work),
                new DiscardPolicy());
    }

    /** Discards further work, and returns false if the rest outlasts the deadline. The user's code does not wait. */
    boolean finish(Deadline deadline) {
        shutdown();
        try {
            return Thread.currentThread() instanceof HandlerThread
                    || awaitTermination(deadline.remaining(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return true;
        }
    }
}
