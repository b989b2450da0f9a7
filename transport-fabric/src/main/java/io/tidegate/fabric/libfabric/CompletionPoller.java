package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Completions;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.OperationPoster;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes progress on a port's endpoint: it passes each completion to its operation, and notes the fault that ends the
 * port. Guarded by the port's lock, but for {@link #end} and {@link #isCopying}.
 */
final class CompletionPoller implements Completions.Sink {
    private final Endpoint endpoint;
    private final Completions completions;
    private final PortLock lock;
    private final Contexts contexts;
    private final ReceivePool pool;
    private final StrayErrors strayErrors;
    private final boolean shm;
    private final Runnable wakeLoop;
    private @Nullable String orphanError;
    private long operationsEnded;
    private boolean claiming;
    private volatile @Nullable String end;
    private volatile boolean copying;

    CompletionPoller(
            Endpoint endpoint,
            PortLock lock,
            Contexts contexts,
            ReceivePool pool,
            StrayErrors strayErrors,
            boolean shm,
            Runnable wakeLoop) {
        this.endpoint = endpoint;
        this.completions = endpoint.completions();
        this.lock = lock;
        this.contexts = contexts;
        this.pool = pool;
        this.strayErrors = strayErrors;
        this.shm = shm;
        this.wakeLoop = wakeLoop;
    }

    /** Returns why the port can no longer be used, or null. */
    @Nullable
    String end() {
        return end;
    }

    void stop(String reason) {
        end = reason;
    }

    /** Tells whether the pull thread is posting a read, which on shm is the whole copy. */
    boolean isCopying() {
        return copying;
    }

    long operationsEnded() {
        return operationsEnded;
    }

    /** Posts the receives that have been handed on. In the loop. */
    void repost() {
        int status = end == null ? pool.repost() : 0;
        if (status != 0) {
            end = "fi_recv failed: " + endpoint.library().describe(status);
        }
    }

    boolean progress() {
        assert lock.isHeld();
        try {
            return end == null && completions.poll(this) > 0;
        } catch (FabricException e) {
            end = e.getMessage();
            wakeLoop.run();
            return true;
        }
    }

    /** Makes progress on another thread than the loop, which is woken for any message. */
    boolean progressForLoop() {
        boolean worked = progress();
        if (pool.anyArrived()) {
            wakeLoop.run();
        }
        return worked;
    }

    /** Gives the reads in flight a moment to end, and tells whether they have. */
    boolean awaitReads(ReadTracker reads) {
        long start = System.nanoTime();
        try {
            while (reads.anyInFlight() && System.nanoTime() - start < LaneOperations.LINGER) {
                if (completions.poll(this) == 0) {
                    LockSupport.parkNanos(100_000);
                }
            }
        } catch (FabricException e) {
            return false;
        }
        return !reads.anyInFlight();
    }

    @Override
    public void completed(long context, long length) {
        operationsEnded++;
        Operation operation = contexts.release(context);
        if (operation != null) {
            operation.completed(length);
        }
    }

    @Override
    public void failed(long context, String cause) {
        Operation operation = contexts.release(context);
        if (operation != null) {
            operation.failed(cause);
        } else {
            // Unless a read claims it, this was an injected message, whose lane learns of it by a gap or by silence.
            orphanError = cause;
            if (!claiming) {
                strayErrors.note(cause, System.nanoTime());
            }
        }
    }

    /** It is followed by {@link #afterRead}. */
    void beforeRead() {
        copying = shm;
    }

    /** Returns the failure of the read just posted, which shm reports at once and with no context. */
    @Nullable
    String afterRead() {
        copying = false;
        orphanError = null;
        claiming = true;
        boolean more = shm;
        while (more) {
            // This ends, as no receive is posted meanwhile.
            more = progressForLoop() && end == null;
        }
        claiming = false;
        return orphanError;
    }

    /** Words a post's failure. If the card has gone, the port closes too, which lets the kernel free it. */
    String refusal(int status) {
        if (status == OperationPoster.NO_DEVICE && end == null) {
            end = "the card has gone";
            wakeLoop.run();
        }
        return endpoint.library().describe(status);
    }
}
