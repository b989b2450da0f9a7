package io.tidegate.internal.client;

import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.SpinLock;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.task.HandlerThread;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The threads that run handlers. One is enough until a handler blocks: another is added only when a subscription has
 * been kept waiting while no thread took anything. One idle thread looks for work, driving the loop while it does;
 * the others are parked, and expire. Its lock guards all but the watch, which belongs to the loop.
 */
final class DeliveryPool {
    private static final long WATCH_NANOS = 1_000_000;

    /** A thread that is runnable may only be short of a core, or blocked in I/O: it is given longer. */
    private static final int LOOKS_AT_RUNNABLE = 20;

    private static final long EXPIRY_NANOS = 10_000_000_000L;

    private final Loop loop;
    private final SpinLock lock = new SpinLock();
    private final Signal work = new Signal();
    private final ArrayDeque<Subscriber<?>> ready = new ArrayDeque<>();
    private final List<Worker> workers = new ArrayList<>();
    private final ArrayDeque<Worker> parked = new ArrayDeque<>();
    private final Timer watch;
    private final Job startWatch = new Job(this::startWatch);
    private @Nullable Worker seeker;
    private long taken;
    private boolean watching;
    private volatile boolean closed;

    private long takenAtLastLook;
    private int looksInVain;

    DeliveryPool(Loop loop) {
        this.loop = loop;
        this.watch = loop.timer(this::look);
    }

    /** Starts the first thread, so that the first event does not wait for that. */
    void prepare() {
        lock.lock();
        try {
            if (workers.isEmpty()) {
                addWorker();
            }
        } finally {
            lock.unlock();
        }
    }

    void submit(Subscriber<?> subscriber) {
        lock.lock();
        try {
            ready.add(subscriber);
            findWorker();
        } finally {
            lock.unlock();
        }
    }

    /** Lets the threads end, and interrupts a handler that has outstayed the closing of its subscription. */
    void close() {
        closed = true;
        lock.lock();
        workers.stream().filter(worker -> worker != Thread.currentThread()).forEach(Thread::interrupt);
        lock.unlock();
    }

    private void findWorker() {
        if (seeker != null) {
            work.raise();
        } else if (!parked.isEmpty()) {
            seeker = parked.pop();
            seeker.called.raise();
        } else if (!watching) {
            watching = true;
            loop.schedule(startWatch);
        }
    }

    private void addWorker() {
        var worker = new Worker();
        worker.start();
        workers.add(worker);
        seeker = worker;
    }

    private void startWatch() {
        looksInVain = 0;
        takenAtLastLook = -1;
        watch.set(WATCH_NANOS);
    }

    private void look() {
        lock.lock();
        try {
            watching = !ready.isEmpty() && !closed;
            looksInVain = taken == takenAtLastLook && seeker == null ? looksInVain + 1 : 0;
            takenAtLastLook = taken;
            if (watching) {
                watch.set(WATCH_NANOS);
            }
            if (watching && looksInVain > 0 && (looksInVain >= LOOKS_AT_RUNNABLE || allAreBlocked())) {
                looksInVain = 0;
                addWorker();
            }
        } finally {
            lock.unlock();
        }
    }

    private boolean allAreBlocked() {
        return workers.stream()
                .noneMatch(worker -> worker.serving == null || worker.getState() == Thread.State.RUNNABLE);
    }

    private final class Worker extends HandlerThread {
        private final Signal called = new Signal();
        private @Nullable Subscriber<?> serving;

        Worker() {
            super("tidegate-delivery", null);
        }

        @Override
        public @Nullable Peer publisherInHand() {
            return serving == null ? null : serving.publisherInHand();
        }

        @Override
        public void run() {
            try {
                Subscriber<?> subscriber = next(null);
                while (subscriber != null) {
                    subscriber = next(subscriber.deliverBatch() ? subscriber : null);
                }
            } finally {
                lock.lock();
                workers.remove(this);
                lock.unlock();
            }
        }

        /** Puts back a subscription that has more, and waits for the next; returns null when this thread should end. */
        private @Nullable Subscriber<?> next(@Nullable Subscriber<?> unfinished) {
            Subscriber<?> back = unfinished;
            while (!closed) {
                long seen = work.epoch();
                long seenCall = called.epoch();
                boolean seeking;
                lock.lock();
                try {
                    Subscriber<?> found = take(back);
                    if (found != null) {
                        return found;
                    }
                    back = null;
                    seeker = seeker == null ? this : seeker;
                    seeking = seeker == this;
                    if (!seeking) {
                        parked.push(this);
                    }
                } finally {
                    lock.unlock();
                }
                Thread.interrupted(); // a handler may have left the flag set
                if (seeking) {
                    seek(seen);
                } else if (!park(seenCall)) {
                    return null;
                }
            }
            return null;
        }

        private @Nullable Subscriber<?> take(@Nullable Subscriber<?> back) {
            if (back != null) {
                ready.add(back);
            }
            Subscriber<?> found = ready.poll();
            serving = found;
            if (found != null) {
                taken++;
                seeker = seeker == this ? null : seeker;
                if (!ready.isEmpty()) {
                    findWorker();
                }
            }
            return found;
        }

        private void seek(long seen) {
            if (!loop.drive(work, seen, Long.MAX_VALUE)) {
                sleep(work, seen, Long.MAX_VALUE);
            }
        }

        /** Returns whether this thread is still wanted. */
        private boolean park(long seen) {
            sleep(called, seen, EXPIRY_NANOS);
            lock.lock();
            try {
                return !parked.remove(this);
            } finally {
                lock.unlock();
            }
        }

        private void sleep(Signal signal, long seen, long nanos) {
            try {
                if (!closed) {
                    loop.sleep(signal, seen, nanos);
                }
            } catch (TidegateException interrupted) {
                Thread.interrupted();
            }
        }
    }
}
