package io.tidegate.internal.loop;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for the hot path: one atomic instruction to take, a plain store to release, and no garbage when contended.
 * Nobody wakes a waiter; it backs off and looks again. Not reentrant.
 */
public final class SpinLock {
    private static final VarHandle HELD = Handles.find(MethodHandles.lookup(), "held", int.class);
    private static final int SPINS = 200;
    private static final int YIELDS = 50;
    private static final long PARK_NANOS = 20_000;

    @SuppressWarnings("unused") // through HELD
    private int held;

    public void lock() {
        if (!HELD.compareAndSet(this, 0, 1)) {
            contend();
        }
    }

    /** Takes the lock if it is free, and returns whether it was. */
    public boolean tryLock() {
        return HELD.compareAndSet(this, 0, 1);
    }

    public void unlock() {
        HELD.setRelease(this, 0);
    }

    @SuppressWarnings("ThreadPriorityCheck") // the holder may be waiting for this very core
    private void contend() {
        int tries = 0;
        while ((int) HELD.getOpaque(this) != 0 || !HELD.compareAndSet(this, 0, 1)) {
            if (tries < SPINS) {
                Thread.onSpinWait();
                tries++;
            } else if (tries < SPINS + YIELDS) {
                Thread.yield();
                tries++;
            } else {
                LockSupport.parkNanos(this, PARK_NANOS);
                tries = 0;
            }
        }
    }
}
