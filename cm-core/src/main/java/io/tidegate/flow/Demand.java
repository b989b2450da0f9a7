package io.tidegate.flow;

import io.tidegate.ClosedException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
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
    private final CountDownLatch closed = new CountDownLatch(1);

    /** Null once there are to be no more events. */
    private Flow.@Nullable Subscriber<? super T> subscriber;

    private @Nullable Subscription<T> subscription;
    private long wanted;
    private boolean signalling;
    private boolean cancelled;

    Demand(Flow.Subscriber<? super T> subscriber) {
        this.subscriber = subscriber;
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
                unwanted = isStopped();
            }
            if (unwanted) {
                close(started);
            } else {
                started.whenEnded()
                        .whenComplete((unused, failure) ->
                                stop(failure instanceof CompletionException ? failure.getCause() : failure));
            }
        } catch (RuntimeException e) {
            stop(e);
            closed.countDown();
        }
    }

    private void handle(T event) throws InterruptedException {
        Flow.Subscriber<? super T> target = awaitDemand();
        if (target == null) {
            // Returning now would count the event as handled.
            closed.await();
            if (!isCancelled()) {
                throw new ClosedException("the subscription was closed before its Flow subscriber had asked for this");
            }
            return;
        }
        try {
            target.onNext(event);
            closeIfStopped();
        } catch (RuntimeException | Error e) {
            cancel();
            throw e;
        } finally {
            signalled();
        }
    }

    /** Closing from the handler counts its event as handled, and no later one. */
    private void closeIfStopped() {
        Subscription<T> stopped;
        synchronized (this) {
            stopped = isStopped() ? subscription : null;
        }
        if (stopped != null) {
            stopped.close();
        }
    }

    private synchronized Flow.@Nullable Subscriber<? super T> awaitDemand() throws InterruptedException {
        while (wanted == 0 && subscriber != null) {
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

    private synchronized void stop(@Nullable Throwable failure) {
        Flow.Subscriber<? super T> target = subscriber;
        subscriber = null;
        notifyAll();
        if (target != null) {
            Helpers.run(() -> finish(target, failure));
        }
    }

    private void finish(Flow.Subscriber<? super T> target, @Nullable Throwable failure) {
        Subscription<T> started = awaitQuiet();
        if (started != null) {
            close(started);
        }
        if (isCancelled()) {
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
            closed.countDown();
        }
    }
}
