package io.tidegate.flow;

import io.tidegate.ClosedException;
import io.tidegate.EventInfo;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import io.tidegate.internal.relay.UpstreamReceipts;
import io.tidegate.internal.task.Helpers;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One Flow subscriber's subscription, whose handler waits for demand. The lock guards the state, and is never held
 * during a signal.
 */
final class Demand<T> implements Flow.Subscription {
    /** The one whose {@code onNext} this thread is in, which reaches a subscriber through any operators between. */
    private static final ThreadLocal<@Nullable Demand<?>> SIGNALLING = new ThreadLocal<>();

    private final CountDownLatch closed = new CountDownLatch(1);
    private final UpstreamReceipts receipts = new UpstreamReceipts(this::completeEarly, this::stop);
    private final @Nullable GapListener gaps;

    // These belong to the thread that is in onNext.
    private SharedReceipt receiptInHand = SharedReceipt.NONE;
    private @Nullable RuntimeException writeFailure;

    /** Null once there are to be no more events. */
    private Flow.@Nullable Subscriber<? super T> subscriber;

    private @Nullable Subscription<T> subscription;
    private long wanted;
    private boolean signalling;
    private boolean cancelled;
    private boolean completedEarly;
    private boolean finishing;

    Demand(Flow.Subscriber<? super T> subscriber, @Nullable GapListener gaps) {
        this.subscriber = subscriber;
        this.gaps = gaps;
    }

    /** Returns the receipt of the event that this thread is signalling, if it is. */
    static SharedReceipt receiptInHand() {
        Demand<?> current = SIGNALLING.get();
        return current == null ? SharedReceipt.NONE : current.receiptInHand;
    }

    /** Keeps the event that this thread is signalling from counting as handled, as {@code onNext} may not throw. */
    static void writeFailed(RuntimeException cause) {
        Demand<?> current = SIGNALLING.get();
        if (current != null) {
            current.receiptInHand.abandon(cause);
            current.writeFailure = cause;
        }
    }

    void start(Supplier<SubscriptionBuilder<T>> source) {
        Flow.Subscriber<? super T> target;
        synchronized (this) {
            target = subscriber;
            signalling = true;
        }
        try {
            if (target != null) {
                target.onSubscribe(this);
            }
        } finally {
            signalled();
        }
        Helpers.run(() -> open(source));
    }

    @Override
    public void request(long count) {
        if (count <= 0) {
            stop(new IllegalArgumentException("non-positive subscription request (rule 3.9): " + count));
            return;
        }
        synchronized (this) {
            wanted = wanted + count < 0 ? Long.MAX_VALUE : wanted + count;
            notifyAll();
        }
    }

    @Override
    public void cancel() {
        synchronized (this) {
            if (completedEarly) {
                return; // acknowledgements are still to be sent
            }
            cancelled = true;
        }
        stop(null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback takes both outcomes
    private void open(Supplier<SubscriptionBuilder<T>> source) {
        if (isStopped()) {
            return;
        }
        try {
            Subscription<T> started = source.get().onEvent(this::handle);
            boolean unwanted;
            synchronized (this) {
                subscription = started;
                unwanted = finishing;
                notifyAll();
            }
            if (unwanted) {
                close(started);
            } else {
                started.whenDelivered()
                        .thenCompose(unused -> {
                            receipts.delivered();
                            return started.whenEnded();
                        })
                        .whenComplete((unused, failure) ->
                                stop(failure instanceof CompletionException ? failure.getCause() : failure));
            }
        } catch (RuntimeException e) {
            stop(e);
            closed.countDown();
        }
    }

    private void handle(T event, EventInfo info) {
        receipts.relay(info, (gap, receipt) -> signal(event, gap, receipt));
    }

    private void signal(T event, @Nullable Gap gap, SharedReceipt receipt) {
        if (gap != null && gaps == null && !gap.known()) {
            stop(gap.failureOf("a Flow subscriber with no GapListener"));
        }
        Flow.Subscriber<? super T> target = awaitTarget(receipt);
        if (target == null) {
            return;
        }
        receiptInHand = receipt;
        SIGNALLING.set(this);
        try {
            if (gap != null && gaps != null) {
                gaps.onGap(gap.missed(), gap.restarted());
            }
            target.onNext(event);
            if (writeFailure != null) {
                throw writeFailure;
            }
            closeIfStopped();
        } catch (RuntimeException | Error e) {
            cancel();
            if (!receipt.isAwaited()) {
                closeIfStopped(); // so that the publisher hears of the failure before the close
            }
            throw e;
        } finally {
            SIGNALLING.set(null);
            signalled();
        }
    }

    /** Returns null, or throws, once the subscription is closed: returning sooner would count the event as handled. */
    private Flow.@Nullable Subscriber<? super T> awaitTarget(SharedReceipt receipt) {
        try {
            Flow.Subscriber<? super T> target = awaitDemand();
            if (target != null) {
                return target;
            }
            closed.await();
            if (isCancelled() && !receipt.isAwaited()) {
                return null;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new ClosedException("the subscription was closed before its Flow subscriber had asked for this");
    }

    /** Closing from the handler settles its event first, and no later one. */
    private void closeIfStopped() {
        Subscription<T> stopped;
        synchronized (this) {
            stopped = finishing ? subscription : null;
        }
        if (stopped != null) {
            stopped.close();
        }
    }

    private synchronized Flow.@Nullable Subscriber<? super T> awaitDemand() throws InterruptedException {
        while ((wanted == 0 || subscription == null) && subscriber != null) {
            wait();
        }
        if (subscriber != null) {
            wanted -= wanted == Long.MAX_VALUE ? 0 : 1;
            signalling = true;
        }
        return subscriber;
    }

    private synchronized void signalled() {
        signalling = false;
        if (isStopped()) {
            notifyAll();
        }
    }

    private synchronized boolean isStopped() {
        return subscriber == null;
    }

    private synchronized boolean isCancelled() {
        return cancelled;
    }

    /** Passes on the end and stays subscribed, as the last events will be handled only after it. */
    private void completeEarly() {
        Flow.Subscriber<? super T> target;
        synchronized (this) {
            target = subscriber;
            subscriber = null;
            completedEarly = target != null;
        }
        if (target != null) {
            target.onComplete();
        }
    }

    private synchronized void stop(@Nullable Throwable failure) {
        Flow.Subscriber<? super T> target = subscriber;
        subscriber = null;
        notifyAll();
        if (!finishing) {
            finishing = true;
            receipts.closing();
            Helpers.run(() -> finish(target, failure));
        }
    }

    private void finish(Flow.@Nullable Subscriber<? super T> target, @Nullable Throwable failure) {
        Subscription<T> started = awaitQuiet();
        if (started != null) {
            close(started);
        }
        if (target == null || isCancelled()) {
            return;
        }
        if (failure == null) {
            target.onComplete();
        } else {
            target.onError(failure);
        }
    }

    /** Waits out a running signal. Nobody interrupts a helper. */
    private synchronized @Nullable Subscription<T> awaitQuiet() {
        try {
            while (signalling) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return subscription;
    }

    /** An interrupted close does not wait for the handler, so an event that was never asked for stays unhandled. */
    private void close(Subscription<T> started) {
        Thread.currentThread().interrupt();
        try {
            started.close();
        } finally {
            Thread.interrupted();
            receipts.closed();
            closed.countDown();
        }
    }
}
