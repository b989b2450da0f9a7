package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.PullChunk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A manager's pull thread: it asks the scheduler for chunks, posts their reads and reaps them. Other threads reach its
 * state only through {@link #execute}.
 */
final class PullThread {
    private static final long SPIN_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_REAP_PAUSE = TimeUnit.MILLISECONDS.toNanos(5);
    private static final long FULL_RING_PAUSE = TimeUnit.MICROSECONDS.toNanos(200);
    private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final CarrierHost host;
    private final FinishedPulls finished;
    private final Consumer<String> onCrash;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<PullChunk> waitingForRing = new ArrayDeque<>();
    private final List<ChunkReader> busy = new ArrayList<>();
    private final List<Provider> reaped = new ArrayList<>();
    private volatile @Nullable Thread thread;
    private volatile boolean changed;
    private volatile boolean stopping;
    private long askedAt;
    private long askAfter;

    PullThread(CarrierHost host, FinishedPulls finished, Consumer<String> onCrash) {
        this.host = host;
        this.finished = finished;
        this.onCrash = onCrash;
    }

    /** Starts the thread unless it runs. From the loop. */
    void start() {
        if (thread == null) {
            Thread created = new Thread(this::run, "tidegate-pull");
            created.setDaemon(true);
            thread = created;
            created.start();
        }
    }

    /** The scheduler may have another answer. From any thread. */
    void pullsChanged() {
        changed = true;
        wake();
    }

    /** Runs a task on the pull thread, never inside this call. Before the first pull there is nothing to act on. */
    void execute(Runnable task) {
        if (thread != null) {
            tasks.add(task);
            wake();
        }
    }

    /** Passes a pull on to the loop, by its last chunk. From the pull thread. */
    void finished(PullChunk last) {
        assert isCurrent();
        waitingForRing.add(last);
    }

    boolean isCurrent() {
        return Thread.currentThread().equals(thread);
    }

    /** Stops the thread, and returns whether it did so in time. */
    boolean stop() {
        stopping = true;
        Thread running = thread;
        if (running == null) {
            return true;
        }
        wake();
        boolean interrupted = false;
        long deadline = System.nanoTime() + STOP_NANOS;
        while (running.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(running, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !running.isAlive();
    }

    private void wake() {
        Thread running = thread;
        if (running != null && !isCurrent()) {
            LockSupport.unpark(running);
        }
    }

    private void run() {
        long lastWork = System.nanoTime();
        while (!stopping) {
            try {
                boolean worked = startChunk();
                worked |= reap();
                worked |= runTasks();
                worked |= handOver();
                if (worked) {
                    lastWork = System.nanoTime();
                } else {
                    idle(lastWork);
                }
            } catch (RuntimeException | Error e) {
                // Which reads are in flight is now unknown, so only ending the links keeps their memory safe.
                LoggerFactory.getLogger(PullThread.class).error("The pull thread failed", e);
                onCrash.accept("the pull thread failed: " + e);
                LockSupport.parkNanos(this, LONGEST_REAP_PAUSE);
            }
        }
        busy.forEach(ChunkReader::abandon);
    }

    private boolean startChunk() {
        if (!changed && nanosUntilAsking() > 0) {
            return false;
        }
        changed = false;
        PullChunk chunk = host.nextChunk();
        askedAt = System.nanoTime();
        askAfter = chunk == null ? host.nanosUntilNextChunk() : 0;
        if (chunk == null) {
            return false;
        }
        ChunkReader reader = RemoteBody.of(chunk).reader;
        if (!busy.contains(reader)) {
            busy.add(reader);
        }
        reader.start(chunk);
        return true;
    }

    private long nanosUntilAsking() {
        return askAfter == 0 || askAfter == Long.MAX_VALUE ? askAfter : askAfter - (System.nanoTime() - askedAt);
    }

    private boolean reap() {
        boolean worked = false;
        busy.removeIf(reader -> !reader.isBusy());
        reaped.clear();
        for (int i = 0; i < busy.size(); i++) {
            Provider provider = busy.get(i).provider;
            if (!reaped.contains(provider)) {
                reaped.add(provider);
                worked |= provider.reap();
            }
        }
        return worked;
    }

    private boolean runTasks() {
        boolean worked = false;
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            // It may end a chunk, which makes room for another.
            askAfter = 0;
            worked = true;
            task.run();
        }
        return worked;
    }

    private boolean handOver() {
        boolean worked = false;
        while (!waitingForRing.isEmpty() && finished.offer(waitingForRing.element())) {
            waitingForRing.remove();
            worked = true;
        }
        if (worked) {
            host.wakeLoop();
        }
        return worked;
    }

    private void idle(long lastWork) {
        long pause = nanosUntilAsking();
        if (!waitingForRing.isEmpty()) {
            pause = Math.min(pause, FULL_RING_PAUSE);
        }
        if (!busy.isEmpty()) {
            long quiet = System.nanoTime() - lastWork;
            if (quiet < SPIN_NANOS) {
                giveWay();
                return;
            }
            pause = Math.min(pause, Math.min(quiet / 16, LONGEST_REAP_PAUSE));
        }
        // Waiting for a lock inside the scheduler or a provider may have used up the permit of an unpark.
        if (!changed && tasks.isEmpty() && !stopping) {
            Thread.interrupted();
            LockSupport.parkNanos(this, pause);
        }
    }

    /** A read may depend on a loop that shares this core. */
    @SuppressWarnings("ThreadPriorityCheck")
    private static void giveWay() {
        Thread.yield();
    }
}
