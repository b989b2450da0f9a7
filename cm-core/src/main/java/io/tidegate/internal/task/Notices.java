package io.tidegate.internal.task;

import io.tidegate.Handler;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.Task;
import io.tidegate.internal.loop.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands notices to the program's handlers, in order, and completes its futures. Thread-safe, and never waits. */
public final class Notices {
    private static final Logger LOG = LoggerFactory.getLogger(Notice.class);

    private final List<Registration> registrations = new CopyOnWriteArrayList<>();
    private final SerialExecutor inOrder = new SerialExecutor("tidegate-notices");

    private record PlainNotice(Kind kind, Peer peer, Optional<String> stream, String text) implements Notice {
        @Override
        public String toString() {
            return text;
        }
    }

    public Task add(Handler<? super Notice> handler) {
        var registration = new Registration(Objects.requireNonNull(handler, "handler"));
        registrations.add(registration);
        return registration;
    }

    public void tell(Notice.Kind kind, Peer peer, @Nullable String stream, String text) {
        if (!registrations.isEmpty()) {
            var notice = new PlainNotice(kind, peer, Optional.ofNullable(stream), text);
            List<Registration> present = List.copyOf(registrations);
            inOrder.execute(() -> present.forEach(registration -> registration.deliver(notice)));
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
        if (!inOrder.finish(Deadline.after(timeout))) {
            LOG.warn("a notice handler is still running as its manager closes");
        }
    }

    private final class Registration implements Task {
        private final Handler<? super Notice> handler;
        private volatile boolean closed;

        Registration(Handler<? super Notice> handler) {
            this.handler = handler;
        }

        void deliver(Notice notice) {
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
            registrations.remove(this);
        }
    }
}
