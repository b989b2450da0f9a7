package io.tidegate.internal.loop;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.TimeUnit;

/**
 * Tells waiting threads that something changed. A waiter reads the {@link #epoch}, checks its condition, and then waits
 * for the epoch to move, so the condition may take any lock and no change is missed. Thread-safe.
 */
public final class Signal {
    private static final VarHandle EPOCH = Handles.find(MethodHandles.lookup(), "epoch", long.class);

    private volatile long epoch;
    private volatile int sleepers;

    public long epoch() {
        return epoch;
    }

    public void raise() {
        EPOCH.getAndAdd(this, 1L);
        if (sleepers != 0) {
            synchronized (this) {
                notifyAll();
            }
        }
    }

    /** Sleeps until the epoch is no longer {@code seen}, for at most {@code nanos}. It may return early. */
    @SuppressWarnings({"WaitNotInLoop", "NonAtomicVolatileUpdate"}) // the caller loops; the monitor guards the count
    synchronized void sleep(long seen, long nanos) throws InterruptedException {
        sleepers++;
        try {
            if (epoch == seen) {
                TimeUnit.NANOSECONDS.timedWait(this, nanos);
            }
        } finally {
            sleepers--;
        }
    }
}
