package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.EventInfo;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import io.tidegate.internal.relay.UpstreamReceipts;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Brings a subscription's events into a graph, from inside its handler: so a stone that waits holds back the channel's
 * credit, and what a stone throws reaches the publisher. One thread at a time watches for the end.
 */
final class SubscriptionSource<T> extends Source<T> {
    final UpstreamReceipts receipts = new UpstreamReceipts(this::endEarly, this::breakOff);

    private final SubscriptionBuilder<T> builder;
    private final int publishers;
    private volatile @Nullable Subscription<T> subscription;
    private volatile boolean stopped;
    private volatile boolean restarted;
    private volatile boolean atLeastOnce;

    /** Set from an early end until the subscription is closed, while acknowledgements are still to be sent. */
    private volatile boolean acknowledging;

    private @Nullable String lastFailure;

    SubscriptionSource(Wiring wiring, String name, SubscriptionBuilder<T> builder, int publishers) {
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
            stop();
        } else {
            watch(opened, false);
        }
    }

    private void handle(T event, EventInfo info) {
        if (info.restarted()) {
            restarted = true;
            broken = true;
        }
        if (info.atLeastOnce() && !atLeastOnce) {
            atLeastOnce = true;
        }
        receipts.relay(info, (gap, receipt) -> {
            if (gap != null) {
                inject(gap, AttrList.empty(), SharedReceipt.NONE);
            }
            inject(event, info.attributes(), receipt);
        });
    }

    /** Waits for the last event; or, once that is {@code delivered}, for the end. */
    @SuppressWarnings("FutureReturnValueIgnored") // the callback only queues a task
    private void watch(Subscription<T> watched, boolean delivered) {
        CompletableFuture<@Nullable Void> future;
        if (delivered) {
            future = publishers > 1 ? watched.whenEnded(publishers) : watched.whenEnded();
        } else {
            future = publishers > 1 ? watched.whenDelivered(publishers) : watched.whenDelivered();
        }
        future.whenComplete((none, thrown) -> wiring.threads.run(() -> {
            if (thrown != null) {
                subscriptionFailed(
                        watched, delivered, thrown instanceof CompletionException ? thrown.getCause() : thrown);
            } else if (delivered) {
                wiring.end(this);
                stop();
            } else {
                receipts.delivered();
                watch(watched, true);
            }
        }));
    }

    private void endEarly() {
        synchronized (wiring) {
            acknowledging = !stopped;
            if (receipts.hasFailures()) {
                broken = true;
            }
            wiring.end(this);
        }
    }

    private void breakOff(@Nullable RuntimeException cause) {
        if (cause != null) {
            broken = true;
            wiring.relay(cause);
        }
        stop();
        wiring.end(this);
    }

    private void subscriptionFailed(Subscription<T> watched, boolean delivered, @Nullable Throwable thrown) {
        if (stopped) {
            return;
        }
        RuntimeException failure =
                thrown instanceof RuntimeException e ? e : new TidegateException(this + " failed: " + thrown, thrown);
        broken = true; // whatever failed, an event is missing downstream
        if (failure instanceof HandlerException) {
            wiring.relay(failure.getCause() instanceof TidegateException fromStone ? fromStone : failure);
            if (atLeastOnce) {
                // The stone that failed left no gap, as the event was to be tried again.
                wiring.review(this, () -> sendGap(Gap.OF_FAILURE));
            }
            watch(watched, delivered);
            return;
        }
        // A subscription that cannot go on repeats its last failure; that of one event names the event, and comes once.
        boolean repeated = failure.toString().equals(lastFailure);
        lastFailure = failure.toString();
        if (!repeated) {
            wiring.relay(failure);
        }
        if (repeated || failure instanceof PeerLostException || failure instanceof ClosedException) {
            breakOff(null);
        } else {
            watch(watched, delivered);
        }
    }

    @Override
    void finish() {

        if (restarted) {
            throw new PeerLostException(
                    "a publisher of " + this + " was lost and replaced, so its stream is not whole");
        }
    }

    @Override
    boolean isActive() {
        return super.isActive() || acknowledging;
    }

    @Override
    void stop() {
        stopped = true;
        receipts.closing();
        Subscription<T> open = subscription;
        if (open != null) {
            open.close();
            receipts.closed();
        }
        synchronized (wiring) {
            acknowledging = false;
            wiring.wake();
        }
    }
}
