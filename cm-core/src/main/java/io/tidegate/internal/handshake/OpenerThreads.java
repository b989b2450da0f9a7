package io.tidegate.internal.handshake;

import io.tidegate.internal.loop.Idle;
import io.tidegate.internal.loop.Loop;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The opener's loop, and the workers that do whatever may block. Any thread may call {@link #execute} and {@link
 * #close}; the rest belongs to that loop.
 */
final class OpenerThreads {
    private static final int WORKERS = 4;
    private static final long WORKER_IDLE_SECONDS = 2;
    private static final long CLOSE_SECONDS = 5;

    // One connection's bug must not end the loop, on which every other open depends.
    final Loop loop = new Loop(
            "tidegate-open", Idle.SLEEP, e -> Faults.LOG.error("Unexpected failure while opening a connection", e));
    // Two pools, so that a name server that hangs cannot hold up the peers that have already connected.
    private final ExecutorService lookups = pool("tidegate-open-lookup");
    private final ExecutorService plugins = pool("tidegate-open-setup");

    /** Guarded by this. */
    private boolean closed;

    OpenerThreads() {
        loop.start();
    }

    /** Runs a task on the opener's thread, or returns false if that has been told to stop. */
    synchronized boolean execute(Runnable task) {
        if (closed) {
            return false;
        }
        loop.execute(task);
        return true;
    }

    /** Runs a last task, and waits for the thread and for plugin calls: their carriers are about to be closed. */
    void close(Runnable last) {
        synchronized (this) {
            execute(() -> {
                try {
                    last.run();
                } finally {
                    lookups.shutdownNow();
                    plugins.shutdown();
                }
            });
            closed = true;
        }
        boolean interrupted = Thread.interrupted();
        loop.stop(Duration.ofSeconds(CLOSE_SECONDS));
        try {
            if (!loop.inLoop() && !plugins.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                Faults.LOG.warn("A transport is still preparing a link {} s after the close", CLOSE_SECONDS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Calls a resolver or a file system on a worker. A result that comes after the close goes to {@code unwanted}. */
    <T> void lookUp(Callable<T> work, Consumer<T> done, Consumer<Throwable> failed, Consumer<T> unwanted) {
        lookups.execute(() -> {
            try {
                T result = work.call();
                if (!execute(() -> done.accept(result))) {
                    unwanted.accept(result);
                }
            } catch (Exception | Error e) {
                execute(() -> failed.accept(e));
            }
        });
    }

    /** Calls a transport on a worker. Work that is queued at the close still runs. */
    void callPlugin(Runnable work) {
        plugins.execute(work);
    }

    private static ExecutorService pool(String name) {
        var pool = new ThreadPoolExecutor(
                WORKERS,
                WORKERS,
                WORKER_IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                work -> daemon(work, name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static Thread daemon(Runnable work, String name) {
        var thread = new Thread(work, name);
        thread.setDaemon(true);
        return thread;
    }
}
