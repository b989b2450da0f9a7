package io.tidegate.fabric.libfabric;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The lock around a port. Any call into a provider may make progress for all its users, and providers lock inside in
 * any case; locking outside also means that no call can race with closing.
 *
 * <p>A spinning loop would hold a plain lock nearly all the time. So polling gives way to a thread with work to do,
 * which spins briefly before it parks.
 */
final class PortLock {
    private static final int SPINS = 1000;

    private final ReentrantLock lock = new ReentrantLock(true);
    private final AtomicInteger waiting = new AtomicInteger();

    /** Enters only if nobody is inside or waiting. */
    boolean tryEnter() {
        return waiting.get() == 0 && lock.tryLock();
    }

    @SuppressWarnings("LockNotBeforeTry") // The caller's try follows.
    void enter() {
        if (tryEnter()) {
            return;
        }
        waiting.incrementAndGet();
        boolean inside = false;
        for (int i = 0; i < SPINS && !inside; i++) {
            Thread.onSpinWait();
            inside = !lock.hasQueuedThreads() && lock.tryLock();
        }
        if (!inside) {
            lock.lock();
        }
        waiting.decrementAndGet();
    }

    void leave() {
        lock.unlock();
    }

    boolean isHeld() {
        return lock.isHeldByCurrentThread();
    }
}
