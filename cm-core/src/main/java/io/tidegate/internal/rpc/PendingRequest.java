package io.tidegate.internal.rpc;

import io.tidegate.Task;
import io.tidegate.internal.format.Snapshot;
import io.tidegate.internal.task.Helpers;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request, until it is settled. Its requester's lock guards it. */
final class PendingRequest<Q, R> {
    final CompletableFuture<R> future = new CompletableFuture<>();
    final long madeAt = System.nanoTime();
    final long timeoutNanos;

    /** The request, while it waits to be sent. */
    @Nullable
    Snapshot<Q> unsent;

    @Nullable
    Task expiry;

    private boolean settled;

    PendingRequest(long timeoutNanos) {
        this.timeoutNanos = timeoutNanos;
    }

    boolean isOpen() {
        return !settled && !future.isDone();
    }

    void succeed(Snapshot<R> reply) {
        if (!settle()) {
            reply.close();
            return;
        }
        Helpers.run(() -> {
            if (!future.complete(reply.event())) {
                reply.close();
            }
        });
    }

    void fail(RuntimeException failure) {
        if (settle()) {
            Helpers.run(() -> future.completeExceptionally(failure));
        }
    }

    void dropRequest() {
        if (unsent != null) {
            unsent.close();
            unsent = null;
        }
    }

    /** Returns whether it was unsettled. */
    boolean settle() {
        dropRequest();
        if (expiry != null) {
            expiry.close();
        }
        boolean first = !settled;
        settled = true;
        return first;
    }
}
