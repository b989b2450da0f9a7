package io.tidegate.fabric.ofi;

import io.tidegate.fabric.ffi.Completions;
import io.tidegate.fabric.ffi.Endpoint;
import io.tidegate.fabric.ffi.FabricException;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long the loop may sleep for one port's sake. It belongs to the loop.
 *
 * <p>Where the provider has a descriptor, a {@link Waiter} watches it. Where it has none, the loop takes short parks
 * for {@link #LINGER} after traffic, and a peer rings the doorbell with any message that follows {@link #QUIET}.
 */
final class Sleeper {
    static final long QUIET = 250_000;
    static final long LINGER = 2_000_000;
    static final long WHILE_PULLING = LINGER / 2;

    private static final long PARK = 50_000;

    /** Providers have timers of their own, for connecting and resending, which run only when they are polled. */
    private static final long LONGEST = 250_000_000;

    private final Completions completions;
    private final @Nullable Waiter waiter;

    // Guarded by the gate.
    private boolean sent;
    private boolean wakesForSends;

    private final Runnable wakeLoop;
    private boolean traffic;
    private long lingerUntil = System.nanoTime();
    private boolean deep;
    private long asleepAt;

    Sleeper(Endpoint endpoint, Completions completions, Runnable wakeLoop) throws FabricException {
        this.completions = completions;
        this.wakeLoop = wakeLoop;
        waiter = endpoint.descriptor().isEmpty()
                ? null
                : Waiter.start(endpoint.descriptor().getAsInt(), wakeLoop);
    }

    void sawTraffic() {
        traffic = true;
    }

    /** A message has been posted that the provider may have to repeat. Inside the gate, on any thread. */
    void sawSend() {
        sent = true;
        if (wakesForSends) {
            wakesForSends = false;
            wakeLoop.run();
        }
    }

    /**
     * Returns the longest sleep. Inside the gate, just after a poll that found nothing.
     *
     * @param now a time before that poll
     * @param pulling whether the pull thread is polling this port, and so will wake the loop for what arrives
     */
    long limit(long now, boolean pulling) {
        if (waiter == null) {
            if (traffic || sent) {
                traffic = false;
                sent = false;
                lingerUntil = now + LINGER;
            }
            deep = now - lingerUntil > 0;
            wakesForSends = deep;
            asleepAt = now;
            return deep ? LONGEST : PARK;
        }
        if (pulling) {
            // The descriptor would wake the loop for every piece of every read.
            return WHILE_PULLING;
        }
        if (!completions.mayWait()) {
            return 0;
        }
        waiter.arm();
        return LONGEST;
    }

    /** Waking early may have been a doorbell: for a message still on its way, or a read that needs us to poll. */
    void awake() {
        if (deep) {
            deep = false;
            traffic |= System.nanoTime() - asleepAt < LONGEST;
        }
    }

    /** From any thread, once, before the endpoint closes. */
    void close() {
        if (waiter != null) {
            waiter.stop();
        }
    }
}
