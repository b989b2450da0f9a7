package io.tidegate.flow;

import io.tidegate.ClosedException;
import io.tidegate.Publication;
import io.tidegate.internal.format.Snapshot;
import io.tidegate.internal.format.Snapshots;
import io.tidegate.internal.relay.SharedReceipt;
import io.tidegate.internal.relay.SubmittedReceipts;
import io.tidegate.internal.task.Helpers;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A publication as a {@link Flow.Subscriber}. It never blocks: it asks for items only as the publication takes them,
 * and holds at most 64 while that is full.
 *
 * <p>{@code onComplete} ends the stream. {@code onError} does not, so subscribers see a publisher that left. Either
 * comes after the items so far. If the publication throws, the Flow subscription is cancelled.
 *
 * <p>An item that comes at least once from a {@link SubscriptionPublisher}, with no change of thread on the way, is
 * acknowledged there only once this stream's subscribers have handled it.
 *
 * <p><b>Threads.</b> Any thread may signal, one at a time, as Flow requires.
 *
 * <p><b>Ownership.</b> It closes the publication when it is done. As with {@code submit}, an item's arrays may be
 * reused, and its blocks closed, once {@code onNext} returns.
 *
 * @param <T> the event type
 */
public final class PublicationSubscriber<T> implements Flow.Subscriber<T>, GapListener {
    private static final int WINDOW = 64;

    /** What waits for room: an item, or else a gap. */
    private record Held<T>(@Nullable Snapshot<T> item, SharedReceipt receipt, long missed, boolean restarted) {
        void release() {
            if (item != null) {
                item.close();
            }
            receipt.release();
        }
    }

    private final Publication<T> publication;
    private final SubmittedReceipts submitted;
    private final CompletableFuture<@Nullable Void> done = new CompletableFuture<>();

    // The lock guards the rest, and is never held while calling upstream.
    private final Object lock = new Object();
    private final Queue<Held<T>> held = new ArrayDeque<>();
    private final Snapshots<T> snapshots = new Snapshots<>();
    private Flow.@Nullable Subscription upstream;
    private int unrequested = WINDOW;
    private boolean calling;
    private boolean mustCancel;
    private boolean terminated;
    private boolean closing;
    private @Nullable Throwable failure;

    /**
     * Creates one, for a single Flow subscription.
     *
     * @param publication where the items go; wait for its subscribers first
     */
    public PublicationSubscriber(Publication<T> publication) {
        this.publication = Objects.requireNonNull(publication, "publication");
        submitted = new SubmittedReceipts(publication, this::notHandled);
    }

    /**
     * Returns a future that completes once the stream has ended and its subscribers have received it. It fails with
     * what {@code onError} was given, or with what the publication threw.
     */
    public CompletableFuture<@Nullable Void> whenEnded() {
        return done.copy();
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
        Objects.requireNonNull(subscription, "subscription");
        boolean first;
        synchronized (lock) {
            first = upstream == null;
            upstream = first ? subscription : upstream;
        }
        if (first) {
            callUpstream();
        } else {
            subscription.cancel();
        }
    }

    @Override
    public void onNext(T item) {
        Objects.requireNonNull(item, "item");
        SharedReceipt receipt = Demand.receiptInHand();
        synchronized (lock) {
            try {
                if (terminated) {
                    Demand.writeFailed(new ClosedException(
                            "the publication of stream " + publication.stream() + " takes no more items"));
                } else if (!(held.isEmpty() && trySubmit(item, receipt))) {
                    held.add(new Held<>(snapshots.copy(item), receipt.retain(), 0, false));
                }
            } catch (RuntimeException e) {
                Demand.writeFailed(e);
                abandon(e);
            }
        }
        callUpstream();
    }

    /** Passes on a gap, after the items so far. */
    @Override
    public void onGap(long missed, boolean restarted) {
        synchronized (lock) {
            try {
                if (!terminated && held.isEmpty()) {
                    publication.reportGap(missed, restarted);
                } else if (!terminated) {
                    held.add(new Held<>(null, SharedReceipt.NONE, missed, restarted));
                }
            } catch (RuntimeException e) {
                abandon(e);
            }
        }
        callUpstream();
    }

    @Override
    public void onError(Throwable thrown) {
        terminate(Objects.requireNonNull(thrown, "thrown"));
    }

    @Override
    public void onComplete() {
        terminate(null);
    }

    private void terminate(@Nullable Throwable thrown) {
        synchronized (lock) {
            mustCancel = false;
            if (!terminated) {
                terminated = true;
                failure = thrown;
                closeIfDrained();
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the next attempt meets any failure
    private boolean trySubmit(T item, SharedReceipt receipt) {
        if (receipt.isRepeat()) {
            publication.reportRepeat();
        }
        long sequence = publication.trySubmit(item);
        if (sequence == 0) {
            publication.whenRoom().whenCompleteAsync((unused, thrown) -> submitHeld(), Helpers::run);
            return false;
        }
        submitted.add(sequence, receipt);
        unrequested++;
        return true;
    }

    private boolean trySubmit(Held<T> next) {
        Snapshot<T> item = next.item();
        publication.reportGap(next.missed(), next.restarted());
        return item == null || trySubmit(item.event(), next.receipt());
    }

    private void notHandled(RuntimeException thrown) {
        synchronized (lock) {
            abandon(thrown);
        }
        callUpstream();
    }

    private void submitHeld() {
        synchronized (lock) {
            try {
                while (!held.isEmpty() && trySubmit(held.element())) {
                    held.remove().release();
                }
                closeIfDrained();
            } catch (RuntimeException e) {
                abandon(e);
            }
        }
        callUpstream();
    }

    private void abandon(RuntimeException thrown) {
        held.forEach(next -> next.receipt().abandon(thrown));
        held.forEach(Held::release);
        held.clear();
        mustCancel |= !terminated;
        terminated = true;
        failure = failure == null ? thrown : failure;
        closeIfDrained();
    }

    private void closeIfDrained() {
        if (terminated && held.isEmpty() && !closing) {
            closing = true;
            Throwable cause = failure;
            Helpers.run(() -> close(cause));
        }
    }

    private void close(@Nullable Throwable cause) {
        Throwable outcome = cause;
        try (publication) {
            if (cause == null) {
                publication.end();
                submitted.whenReleased().join();
                synchronized (lock) {
                    outcome = failure;
                }
            }
        } catch (RuntimeException e) {
            if (outcome == null) {
                outcome = e;
            } else if (!outcome.equals(e)) {
                outcome.addSuppressed(e);
            }
        }
        if (outcome == null) {
            done.complete(null);
        } else {
            done.completeExceptionally(outcome);
        }
    }

    /** Calls upstream must not overlap, so the thread that is making one also makes those that fall due meanwhile. */
    private void callUpstream() {
        for (Runnable call = nextCall(false); call != null; call = nextCall(true)) {
            call.run();
        }
    }

    private @Nullable Runnable nextCall(boolean isCaller) {
        synchronized (lock) {
            Flow.Subscription subscription = upstream;
            if (subscription == null || (calling && !isCaller)) {
                return null;
            }
            calling = mustCancel || (!terminated && unrequested >= WINDOW / 2);
            if (!calling) {
                return null;
            }
            if (mustCancel) {
                mustCancel = false;
                return subscription::cancel;
            }
            int count = unrequested;
            unrequested = 0;
            return () -> subscription.request(count);
        }
    }
}
