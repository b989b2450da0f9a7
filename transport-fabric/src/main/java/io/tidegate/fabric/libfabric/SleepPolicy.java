package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Completions;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import org.jspecify.annotations.Nullable;

/**
 * Decides how long the loop may sleep for one port's sake. It belongs to the loop.
 *
 * <p>Where the provider has a descriptor, a {@link DescriptorWatcher} watches it. Where it has none, the loop takes short parks
 * for {@link #LINGER} after traffic, and a peer rings the doorbell with any message that follows {@link #QUIET}.
 */
final class SleepPolicy {
    static final long QUIET = 250_000;
    static final long LINGER = 2_000_000;
    static final long WHILE_PULLING = LINGER / 2;

    private static final long PARK = 50_000;

    /** Providers have timers of their own, for connecting and resending, which run only when they are polled. */
    private static final long LONGEST = 250_000_000;

    private final Completions completions;
    private final @Nullable DescriptorWatcher watcher;

    // Guarded by the port's lock.
    private boolean sent;
    private boolean wakesForSends;

    private final Runnable wakeLoop;
    private boolean operations;
    private long lingerUntil = System.nanoTime();
    private boolean deep;
    private long asleepAt;

    SleepPolicy(Endpoint endpoint, Completions completions, Runnable wakeLoop) throws FabricException {
        this.completions = completions;
        this.wakeLoop = wakeLoop;
        watcher = endpoint.descriptor().isEmpty()
                ? null
                : DescriptorWatcher.start(endpoint.descriptor().getAsInt(), wakeLoop);
    }

    void sawTraffic() {
        operations = true;
    }

    /** A message has been posted that the provider may have to repeat. Under the lock, on any thread. */
    void sawSend() {
        sent = true;
        if (wakesForSends) {
            wakesForSends = false;
            wakeLoop.run();
        }
    }

    /**
     * Returns the longest sleep. Under the lock, just after a poll that found nothing.
     *
     * @param now a time before that poll
     * @param pulling whether the pull thread is polling this port, and so will wake the loop for what arrives
     */
    long limit(long now, boolean pulling) {
        if (watcher == null) {
            if (operations || sent) {
                operations = false;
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
        watcher.arm();
        return LONGEST;
    }

    /** Waking early may have been a doorbell: for a message still on its way, or a read that needs us to poll. */
    void awake() {
        if (deep) {
            deep = false;
            operations |= System.nanoTime() - asleepAt < LONGEST;
        }
    }

    /** From any thread, once, before the endpoint closes. */
    void close() {
        if (watcher != null) {
            watcher.stop();
        }
    }
}
