package io.tidegate.internal.open;

import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The opener's thread, with its selector and timers, and the workers that do whatever may block. Any thread may call
 * {@link #execute} and {@link #close}; the rest belongs to the opener's thread.
 */
final class Reactor {
    private static final int WORKERS = 4;
    private static final long WORKER_IDLE_SECONDS = 2;
    private static final long CLOSE_SECONDS = 5;

    private final Selector selector;
    private final Thread thread = daemon(this::run, "tidegate-open");
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final NavigableSet<Timer> timers =
            new TreeSet<>(Comparator.<Timer>comparingLong(timer -> timer.due).thenComparingLong(timer -> timer.order));
    private final List<Runnable> released = new ArrayList<>();
    // Two pools, so that a name server that hangs cannot hold up the peers that have already connected.
    private final ExecutorService lookups = pool("tidegate-open-lookup");
    private final ExecutorService plugins = pool("tidegate-open-setup");
    private final long origin = System.nanoTime();
    private long timersMade;
    private boolean running = true;
    /** Guarded by this. */
    private boolean closed;

    private Reactor(Selector selector) {
        this.selector = selector;
    }

    static Reactor start() {
        try {
            var reactor = new Reactor(Selector.open());
            reactor.thread.start();
            return reactor;
        } catch (IOException e) {
            throw new TidegateException("cannot open a selector: " + Faults.describe(e), e);
        }
    }

    static long nanos(Duration duration) {
        return duration.compareTo(Units.FOREVER) >= 0 ? Long.MAX_VALUE : duration.isNegative() ? 0 : duration.toNanos();
    }

    /** Runs a task on the opener's thread, or returns false if that has been told to stop. */
    synchronized boolean execute(Runnable task) {
        if (closed) {
            return false;
        }
        tasks.add(task);
        selector.wakeup();
        return true;
    }

    /** Runs a last task, and waits for the thread and for plugin calls: their carriers are about to be closed. */
    void close(Runnable last) {
        synchronized (this) {
            execute(() -> {
                running = false;
                last.run();
            });
            closed = true;
        }
        if (isOwnThread()) {
            return;
        }
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(TimeUnit.SECONDS.toMillis(CLOSE_SECONDS));
            if (!plugins.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) {
                Faults.LOG.warn("A transport is still preparing a link {} s after the close", CLOSE_SECONDS);
            }
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    boolean isOwnThread() {
        return Thread.currentThread().equals(thread);
    }

    /** Returns nanoseconds since this reactor started. */
    long now() {
        return System.nanoTime() - origin;
    }

    Timer timer(Runnable action) {
        return new Timer(action);
    }

    SelectionKey watch(SelectableChannel channel, int operations, Runnable ready) throws IOException {
        assert isOwnThread();
        return channel.register(selector, operations, ready);
    }

    /** Stops watching a channel, and runs a task once the selector has let go of it. The task always runs. */
    void release(SelectionKey key, Runnable then) {
        assert isOwnThread();
        key.cancel();
        released.add(then);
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

    private void run() {
        try {
            while (running) {
                select();
                runTimers();
                for (int left = tasks.size(); left > 0 && running; left--) {
                    guard(tasks.remove());
                }
            }
        } finally {
            Faults.close(selector);
            released.forEach(Reactor::guard);
            lookups.shutdownNow();
            plugins.shutdown();
        }
    }

    private void select() {
        List<Runnable> freed = List.copyOf(released);
        released.clear();
        long wait = timers.isEmpty() ? Long.MAX_VALUE : timers.first().due - now();
        try {
            if (wait <= 0 || !freed.isEmpty() || !tasks.isEmpty()) {
                selector.selectNow();
            } else {
                selector.select(wait == Long.MAX_VALUE ? 0 : TimeUnit.NANOSECONDS.toMillis(wait) + 1);
            }
        } catch (IOException e) {
            Faults.LOG.error("The opener's selector failed", e);
        }
        freed.forEach(Reactor::guard);
        for (SelectionKey key : selector.selectedKeys()) {
            if (key.isValid()) {
                guard((Runnable) key.attachment());
            }
        }
        selector.selectedKeys().clear();
    }

    private void runTimers() {
        long now = now();
        while (!timers.isEmpty() && timers.first().due <= now) {
            Timer timer = timers.first();
            timer.cancel();
            guard(timer.action);
        }
    }

    /** One connection's bug must not end the thread, on which every other open depends. */
    private static void guard(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            Faults.LOG.error("Unexpected failure while opening a connection", e);
        }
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

    /** An action that can be scheduled, one time at a time. */
    final class Timer {
        private final Runnable action;
        private final long order = timersMade++;
        private long due;

        private Timer(Runnable action) {
            this.action = action;
        }

        /** Replaces any earlier schedule. A delay of centuries means never. */
        void after(long nanos) {
            cancel();
            if (nanos < Long.MAX_VALUE / 2) {
                due = now() + nanos;
                timers.add(this);
            }
        }

        void cancel() {
            assert isOwnThread();
            timers.remove(this);
        }
    }
}
