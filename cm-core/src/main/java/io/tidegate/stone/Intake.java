package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.EventInfo;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Brings a subscription's events into a graph, from inside its handler: so a stone that waits holds back the channel's
 * credit, and what a stone throws reaches the publisher. One thread at a time watches for the end.
 */
final class Intake<T> extends Source<T> {
    private final SubscriptionBuilder<T> builder;
    private final int publishers;
    private volatile @Nullable Subscription<T> subscription;
    private volatile boolean stopped;
    private volatile boolean restarted;
    private @Nullable String lastFailure;

    Intake(Wiring wiring, String name, SubscriptionBuilder<T> builder, int publishers) {
        super(wiring, "source", name);
        if (publishers < 1) {
            throw new IllegalArgumentException(this + " needs at least 1 publisher, not " + publishers);
        }
        this.builder = Objects.requireNonNull(builder, "subscription");
        this.publishers = publishers;
    }

    @Override
    void start() {
        Subscription<T> opened = builder.onEvent(this::handle);
        subscription = opened;
        if (stopped) {
            opened.close();
        } else {
            watch(opened);
        }
    }

    private void handle(T event, EventInfo info) {
        if (info.restarted()) {
            restarted = true;
            broken = true;
        }
        inject(event, info.attributes());
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback only queues a task
    private void watch(Subscription<T> watched) {
        (publishers > 1 ? watched.whenEnded(publishers) : watched.whenEnded())
                .whenComplete((none, thrown) -> wiring.workers.run(() -> {
                    if (thrown == null) {
                        wiring.end(this);
                    } else {
                        failed(watched, thrown instanceof CompletionException ? thrown.getCause() : thrown);
                    }
                }));
    }

    private void failed(Subscription<T> watched, @Nullable Throwable thrown) {
        if (stopped) {
            return;
        }
        RuntimeException failure =
                thrown instanceof RuntimeException e ? e : new TidegateException(this + " failed: " + thrown, thrown);
        broken = true; // whatever failed, an event is missing downstream
        if (failure instanceof HandlerException) {
            wiring.relay(failure.getCause() instanceof TidegateException fromStone ? fromStone : failure);
            watch(watched);
            return;
        }
        // A subscription that cannot go on repeats its last failure; that of one event names the event, and comes once.
        boolean repeated = failure.toString().equals(lastFailure);
        lastFailure = failure.toString();
        if (!repeated) {
            wiring.relay(failure);
        }
        if (repeated || failure instanceof PeerLostException || failure instanceof ClosedException) {
            stop();
            wiring.end(this);
        } else {
            watch(watched);
        }
    }

    @Override
    void finish() {
        // Closing waits for the handler, which may itself be waiting at this gate.
        wiring.workers.run(this::stop);
        if (restarted) {
            throw new PeerLostException(
                    "a publisher of " + this + " was lost and replaced, so its stream is not whole");
        }
    }

    @Override
    void stop() {
        stopped = true;
        Subscription<T> open = subscription;
        if (open != null) {
            open.close();
        }
    }
}
