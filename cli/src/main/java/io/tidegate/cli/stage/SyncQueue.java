package io.tidegate.cli.stage;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One transfer's work on the sync threads. The transfer's thread calls it. */
final class SyncQueue {
    /** Each holds a file open. */
    private static final int IN_HAND = 128;

    private final Destination destination;
    private final Semaphore room = new Semaphore(IN_HAND);
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

    SyncQueue(Destination destination) {
        this.destination = destination;
    }

    void add(Runnable step) {
        room.acquireUninterruptibly();
        destination.syncRoom.acquireUninterruptibly();
        destination.syncs.execute(() -> {
            try {
                step.run();
            } catch (RuntimeException e) {
                failure.compareAndSet(null, e);
            } catch (Error e) {
                failure.compareAndSet(null, new StageException("a file could not be completed: " + e));
            } finally {
                destination.syncRoom.release();
                room.release();
            }
        });
    }

    void awaitEmpty() {
        room.acquireUninterruptibly(IN_HAND);
        room.release(IN_HAND);
    }

    /** Throws the first failure of a step. */
    void check() {
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
