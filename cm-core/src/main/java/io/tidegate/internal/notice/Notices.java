package io.tidegate.internal.notice;

import io.tidegate.Handler;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.Task;
import io.tidegate.internal.loop.HandlerThread;
import io.tidegate.internal.task.Helpers;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands notices to the program's handlers, in order, and completes its futures. Thread-safe, and never waits. */
public final class Notices {
    private static final Logger LOG = LoggerFactory.getLogger(Notice.class);
    private static final long EXPIRY_SECONDS = 5;

    private final List<Listener> listeners = new CopyOnWriteArrayList<>();
    private final ThreadPoolExecutor inOrder = new ThreadPoolExecutor(
            0,
            1,
            EXPIRY_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> new HandlerThread("tidegate-notices", work),
            new ThreadPoolExecutor.DiscardPolicy());

    private record News(Kind kind, Peer peer, Optional<String> stream, String text) implements Notice {
        @Override
        public String toString() {
            return text;
        }
    }

    public Task add(Handler<? super Notice> handler) {
        var listener = new Listener(Objects.requireNonNull(handler, "handler"));
        listeners.add(listener);
        return listener;
    }

    public void tell(Notice.Kind kind, Peer peer, @Nullable String stream, String text) {
        if (!listeners.isEmpty()) {
            var notice = new News(kind, peer, Optional.ofNullable(stream), text);
            List<Listener> present = List.copyOf(listeners);
            inOrder.execute(() -> present.forEach(listener -> listener.hand(notice)));
        }
    }

    /** Completes a future, exceptionally if there is a failure. */
    public void complete(CompletableFuture<@Nullable Void> future, @Nullable RuntimeException failure) {
        Helpers.run(() -> {
            if (failure == null) {
                future.complete(null);
            } else {
                future.completeExceptionally(failure);
            }
        });
    }

    /** Lets the handlers have the notices so far. */
    public void close(Duration timeout) {
        inOrder.shutdown();
        try {
            if (!(Thread.currentThread() instanceof HandlerThread)
                    && !inOrder.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("a notice handler is still running as its manager closes");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private final class Listener implements Task {
        private final Handler<? super Notice> handler;
        private volatile boolean closed;

        Listener(Handler<? super Notice> handler) {
            this.handler = handler;
        }

        void hand(Notice notice) {
            try {
                if (!closed) {
                    handler.handle(notice);
                }
            } catch (Exception e) {
                LOG.warn("a notice handler threw", e);
            }
        }

        @Override
        public void close() {
            closed = true;
            listeners.remove(this);
        }
    }
}
