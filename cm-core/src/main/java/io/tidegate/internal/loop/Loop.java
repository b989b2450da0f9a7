package io.tidegate.internal.loop;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An event loop of jobs, sockets, timers and polled sources. A manager has one for its connections and one for its
 * handshakes. Whatever "belongs to the loop" is touched only by its <i>driver</i>, one thread at a time.
 *
 * <p>The driver is normally the network thread. But a thread that is about to wait for the loop's work (for an event,
 * for credit) drives it as a <i>guest</i> for as long as it would spin anyway, so that an event reaches it with no
 * hand-off and only one thread spins. When a guest leaves with what it came for, the loop has no driver: the network
 * thread stands by, and takes over when it is nudged or no guest has come for a whole tick. Only it sleeps in the loop.
 */
@SuppressWarnings("ThreadPriorityCheck") // yielding only saves time; nothing depends on it
public final class Loop implements LoopScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(Loop.class);
    private static final VarHandle DRIVER = Handles.find(MethodHandles.lookup(), "driver", Thread.class);
    private static final VarHandle VISITS = Handles.find(MethodHandles.lookup(), "visits", int.class);

    private static final long TICK_NANOS = 500_000;
    private static final Duration STOP_CHECK = Duration.ofMillis(50);

    /** How long a guest waits for the network thread to end its turn. */
    private static final int ENTRY_SPINS = 100;

    private static final int ENTRY_YIELDS = 4;

    private enum Rest {
        AWAKE,
        NAPPING,
        SELECTING
    }

    private final Idle idle;
    private final Consumer<Throwable> onFault;
    private final DutyCycle turns;
    private final Spinning spinning;
    private final Thread network;
    private final Job nothing = new Job(() -> {});
    private final AtomicInteger inlineHandlers = new AtomicInteger();

    private volatile @Nullable Thread driver;
    private volatile Rest rest = Rest.AWAKE;
    private volatile boolean guestWaiting;
    private volatile boolean nudged;

    /** Whether a guest has given up on the network thread, which probably shares its core. */
    private volatile boolean guestGaveUp;

    private volatile boolean stopping;
    private volatile boolean stopped;

    @SuppressWarnings("unused") // through VISITS
    private int visits;

    private boolean expectMore;
    private boolean needsDriver;

    /** Makes a manager's network loop. */
    public Loop(Idle idle, Consumer<Throwable> onFault) {
        this("tidegate-network", idle, onFault);
    }

    /** {@code onFault} runs in the loop, when something that the loop called has thrown. */
    public Loop(String threadName, Idle idle, Consumer<Throwable> onFault) {
        this.idle = idle;
        this.spinning = new Spinning(idle);
        this.onFault = onFault;
        this.turns = new DutyCycle(onFault, this::isOwner);
        this.network = new Thread(this::run, threadName);
        network.setDaemon(true);
    }

    public void start() {
        network.start();
    }

    /** Stops the loop after the jobs asked for so far. Any thread but its own waits for that. */
    public void stop(Duration timeout) {
        stopping = true;
        wake();
        try {
            if (Thread.currentThread() != network) {
                network.join(Math.max(1, timeout.toMillis()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public boolean inLoop() {
        return driver == Thread.currentThread();
    }

    /** Until the loop starts, it belongs to the thread that sets it up. */
    private boolean isOwner() {
        return inLoop() || network.getState() == Thread.State.NEW;
    }

    // For the driver alone.

    public void add(PollSource source) {
        assert isOwner();
        turns.add(source);
    }

    public Sockets sockets() {
        assert isOwner();
        return turns.sockets;
    }

    @Override
    public void expectMore() {
        assert isOwner();
        expectMore = true;
    }

    /** Says whether a source has work that cannot wait a tick, so the network thread follows a guest at once. */
    public void needDriver(boolean needed) {
        assert isOwner();
        needsDriver = needed;
    }

    // For any thread.

    @Override
    public long now() {
        return System.nanoTime();
    }

    @Override
    public Timer timer(Runnable work) {
        return new Timer(turns.timers, work);
    }

    /** Counts inline handlers. While there is one there are no guests, so it never runs inside another's call. */
    public void countInlineHandlers(int change) {
        inlineHandlers.addAndGet(change);
    }

    @Override
    public void wake() {
        schedule(nothing);
    }

    @Override
    public void schedule(Job job) {
        // Queuing is an atomic write, so either this sees the driver's rest or departure, or the driver sees the job.
        if (!turns.offer(job)) {
            return;
        }
        Rest resting = rest;
        if (resting == Rest.SELECTING) {
            turns.sockets.wakeup();
        } else if (resting == Rest.NAPPING) {
            LockSupport.unpark(network);
        } else if (driver == null) {
            nudge();
        }
    }

    /** Runs {@code work} in the loop, and waits for it, interrupted or not. What it throws is thrown here. */
    public void call(Runnable work) {
        if (inLoop()) {
            work.run();
            return;
        }
        var done = new CompletableFuture<Optional<Throwable>>();
        execute(() -> {
            try {
                work.run();
                done.complete(Optional.empty());
            } catch (RuntimeException | Error e) {
                done.complete(Optional.of(e));
            }
        });
        while (!done.isDone()) {
            if (stopped && !done.isDone()) {
                throw new ClosedException("the manager is closed");
            }
            Futures.await(done, STOP_CHECK);
        }
        Throwable thrown = done.join().orElse(null);
        if (thrown instanceof RuntimeException failure) {
            throw failure;
        } else if (thrown != null) {
            throw new TidegateException("the network loop failed: " + thrown, thrown);
        }
    }

    /** Sleeps until the signal has moved on from {@code seen}, for at most {@code nanos}. It may return early. */
    public void sleep(Signal signal, long seen, long nanos) {
        try {
            signal.sleep(seen, nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TidegateException("interrupted while waiting", e);
        }
    }

    /** Waits for a signal, first as a guest, and returns how long that took. It may return early. */
    public long await(Signal signal, long seen, long nanos) {
        long start = System.nanoTime();
        if (!drive(signal, seen, nanos)) {
            sleep(signal, seen, nanos - (System.nanoTime() - start));
        }
        return System.nanoTime() - start;
    }

    /**
     * As {@link #await(Signal, long, long)}, and returns false if the deadline had passed.
     *
     * @param excused whether the wait is for a pull window, and so does not count against the deadline
     */
    @Override
    public boolean await(Signal signal, long seen, Deadline deadline, boolean excused) {
        long nanos = deadline.remaining();
        if (nanos > 0) {
            long waited = await(signal, seen, excused ? Long.MAX_VALUE : nanos);
            deadline.excuse(excused ? waited : 0);
        }
        return nanos > 0;
    }

    /** Drives the loop, if allowed, until the signal moves or the spin is over. Returns whether it moved. */
    public boolean drive(Signal signal, long seen, long nanos) {
        if (idle == Idle.SLEEP || inlineHandlers.get() != 0 || !enter(signal, seen)) {
            return signal.epoch() != seen;
        }
        boolean returning = false;
        try {
            returning = !stopping && spin(signal, seen, nanos);
            if (returning && turns.hasJobs() && inlineHandlers.get() == 0) {
                turns.take(); // which costs less than waking the network thread for them
            }
        } finally {
            boolean takeOver = !returning || needsDriver;
            VISITS.setOpaque(this, visits + 1);
            driver = null;
            if (takeOver || turns.hasJobs()) {
                nudge();
            }
        }
        return signal.epoch() != seen;
    }

    private boolean enter(Signal signal, long seen) {
        Thread me = Thread.currentThread();
        int tries = 0;
        for (Thread holder = driver;
                holder != null || !DRIVER.compareAndSet(this, (Thread) null, me);
                holder = driver) {
            if (holder != null && (holder != network || rest != Rest.AWAKE || signal.epoch() != seen)) {
                guestWaiting = false;
                return false;
            }
            if (++tries > ENTRY_SPINS + ENTRY_YIELDS) {
                guestWaiting = false;
                guestGaveUp = true;
                return false;
            }
            guestWaiting = true;
            if (tries > ENTRY_SPINS) {
                Thread.yield();
            }
            Thread.onSpinWait();
        }
        if (guestWaiting || guestGaveUp) {
            guestWaiting = false;
            guestGaveUp = false;
        }
        return true;
    }

    /** Returns whether the guest will be back soon: it has its signal, or it only came to look. */
    private boolean spin(Signal signal, long seen, long nanos) {
        long start = 0;
        do {
            turns.take();
            if (signal.epoch() != seen) {
                return true;
            }
            if (turns.clockWasRead()) {
                start = start == 0 ? turns.now() : start;
                long spun = turns.now() - start;
                if (spun >= nanos) {
                    return true;
                }
                if (!spinning.goesOn(turns.now(), spun)
                        || Thread.currentThread().isInterrupted()) {
                    return false;
                }
                spinning.relax(turns.now(), spun);
            }
            Thread.onSpinWait();
        } while (nanos > 0 && !stopping && inlineHandlers.get() == 0);
        return nanos == 0;
    }

    private void nudge() {
        nudged = true;
        LockSupport.unpark(network);
    }

    private void run() {
        do {
            standBy();
        } while (serve());
        turns.take();
        stopped = true;
        try {
            turns.sockets.close();
        } catch (IOException e) {
            LOG.debug("closing the selector failed", e);
        }
    }

    /** Returns as the driver. */
    private void standBy() {
        while (true) {
            int before = (int) VISITS.getOpaque(this);
            if (!nudged) {
                LockSupport.parkNanos(this, TICK_NANOS);
            }
            boolean needed = nudged || before == (int) VISITS.getOpaque(this);
            nudged = false;
            if (needed && DRIVER.compareAndSet(this, (Thread) null, network)) {
                expectMore = false;
                turns.readClockNext();
                return;
            }
        }
    }

    /** Drives until a guest wants to, and returns true; or until the loop is stopped. */
    private boolean serve() {
        long workedAt = turns.now() - TICK_NANOS;
        while (!stopping) {
            boolean worked = turns.take();
            if (guestWaiting) {
                guestWaiting = false;
                driver = null;
                return true;
            }
            if (expectMore && guestGaveUp && mayLeave()) {
                // Spinning would keep that guest, which has now been woken, off the core.
                guestGaveUp = false;
                driver = null;
                if (turns.hasJobs()) {
                    nudge();
                }
                return true;
            } else if (expectMore) {
                expectMore = false;
                workedAt = turns.now();
            } else if (!worked) {
                long idleNanos = turns.now() - workedAt;
                if (!spinning.goesOn(turns.now(), idleNanos)) {
                    rest();
                } else if (turns.clockWasRead()) {
                    spinning.relax(turns.now(), idleNanos);
                }
                Thread.onSpinWait();
            }
        }
        return false;
    }

    private boolean mayLeave() {
        return !needsDriver && inlineHandlers.get() == 0;
    }

    private void rest() {
        guestGaveUp = false;
        try {
            boolean selected = false;
            try {
                long nanos = turns.prepareToSleep();
                if (nanos > 0) {
                    rest = nanos < Sockets.SHORTEST_SLEEP_NANOS ? Rest.NAPPING : Rest.SELECTING;
                    selected = !turns.hasJobs() && !stopping && sleepFor(nanos);
                }
            } finally {
                rest = Rest.AWAKE;
                turns.awake(selected);
            }
            turns.sockets.serveReady();
        } catch (IOException | RuntimeException | Error e) {
            onFault.accept(e);
        }
    }

    private boolean sleepFor(long nanos) throws IOException {
        Thread.interrupted(); // an inline handler may have left the flag set, and then no sleep would last
        if (rest == Rest.NAPPING) {
            LockSupport.parkNanos(this, nanos);
            return false;
        }
        turns.sockets.sleep(nanos);
        return true;
    }
}
