package io.tidegate.internal.relay;

import io.tidegate.ClosedException;
import io.tidegate.EventInfo;
import io.tidegate.Receipt;
import io.tidegate.internal.task.Helpers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Defers a subscription's at-least-once events until all that came of them is handled. Thread-safe: its monitor guards
 * it, and is not held while an event is passed on.
 *
 * <p>Such a stream ends only once every receipt is finished, but something downstream may hold events until it sees the
 * end. So if receipts stand still after the last event, the end is passed on <i>early</i>. No event can follow it: one
 * that comes again shares the outcome of its first passing, and any other stays with its publisher.
 */
public final class UpstreamReceipts {
    private static final long STANDSTILL_MILLIS = 250;

    /** Passes on an event, after any gap. It retains the receipt for whatever outlives the call. */
    @FunctionalInterface
    public interface Passing {
        void pass(@Nullable Gap gap, SharedReceipt receipt);
    }

    private record Key(String publisher, String stream, long sequence) {}

    private final Runnable endEarly;
    private final Consumer<@Nullable RuntimeException> stop;

    /** The events that are under way or have failed; after an early end, also those that are handled. */
    private final Map<Key, Attempt> attempts = new HashMap<>();

    /** The receipts that must not be finished while their publisher could hear of it. */
    private final List<Receipt> withheld = new ArrayList<>();

    private int open;
    private long finished;
    private boolean passing;
    private boolean delivered;
    private boolean watching;
    private boolean stopping;
    private boolean closed;
    private volatile boolean ended;

    /**
     * Both actions run on a helper thread.
     *
     * @param stop closes the subscription: with the cause if an event was abandoned, or else after an early end
     */
    public UpstreamReceipts(Runnable endEarly, Consumer<@Nullable RuntimeException> stop) {
        this.endEarly = endEarly;
        this.stop = stop;
    }

    /** For the subscription's handler. The failure of an at-least-once event goes to its receipt, and is not thrown. */
    public void relay(EventInfo info, Passing work) {
        if (!info.atLeastOnce()) {
            work.pass(Gap.before(info), SharedReceipt.NONE);
            return;
        }
        Attempt attempt = begin(info);
        if (attempt == null) {
            return;
        }
        try {
            work.pass(attempt.repeated ? null : Gap.before(info), attempt);
        } catch (RuntimeException e) {
            attempt.fail(e);
        } catch (Error e) {
            attempt.fail(new IllegalStateException(e));
        } finally {
            attempt.release();
            passed();
        }
    }

    /** The subscription has handed over its last event. */
    public synchronized void delivered() {
        delivered = true;
        watchIfDue();
    }

    /** Returns whether an event has failed, and has not been passed on since. */
    public synchronized boolean hasFailures() {
        return attempts.values().stream().anyMatch(attempt -> attempt.cause != null);
    }

    /** The subscription is about to be closed, so what fails from now on stays with its publisher. */
    public synchronized void closing() {
        stopping = true;
    }

    /** The subscription is closed. This frees the blocks of the events that stayed with their publisher. */
    public synchronized void closed() {
        stopping = true;
        closed = true;
        withheld.forEach(receipt -> receipt.fail(new ClosedException("its subscription was closed")));
        withheld.clear();
        notifyAll();
    }

    /** Returns null if the event is not to be passed on. */
    private synchronized @Nullable Attempt begin(EventInfo info) {
        var key = new Key(info.publisher().id(), info.stream(), info.sequence());
        Receipt receipt = info.defer();
        Attempt former = info.redelivered() ? attempts.get(key) : null;
        if (former != null && (!former.over || ended)) {
            former.receipts.add(receipt);
            former.settle();
            return null;
        } else if (stopping || ended) {
            withhold(List.of(receipt));
            return null;
        }
        var attempt = new Attempt(key, receipt, former != null, info.redelivered());
        attempts.put(key, attempt);
        open++;
        passing = true;
        return attempt;
    }

    private synchronized void passed() {
        passing = false;
        watchIfDue();
    }

    private void withhold(List<Receipt> receipts) {
        withheld.addAll(receipts);
        if (closed) {
            closed();
        }
        stopIfBlocked();
    }

    /** The stream's own end never comes while a receipt is withheld. */
    private void stopIfBlocked() {
        if (open == 0 && !withheld.isEmpty()) {
            requestStop(null);
        }
    }

    private void requestStop(@Nullable RuntimeException cause) {
        if (!stopping) {
            stopping = true;
            Helpers.run(() -> stop.accept(cause));
        }
    }

    private void watchIfDue() {
        if (delivered && open > 0 && !watching) {
            watching = true;
            Helpers.run(() -> {
                if (awaitStandstill()) {
                    endEarly.run();
                }
            });
        }
    }

    /** Nobody interrupts a helper, and ending too early loses nothing. */
    private synchronized boolean awaitStandstill() {
        while (open > 0 && !stopping && !ended) {
            long before = finished;
            try {
                wait(STANDSTILL_MILLIS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            ended = finished == before && !passing && !stopping;
        }
        watching = ended;
        return ended;
    }

    /** One passing of an event, and the receipts of all its deliveries meanwhile. */
    private final class Attempt extends SharedReceipt {
        final Key key;
        final List<Receipt> receipts = new ArrayList<>(1);

        /** Whether an earlier attempt has passed on the gap before it. */
        final boolean repeated;

        final boolean redelivered;

        boolean over;

        @Nullable
        RuntimeException cause;

        Attempt(Key key, Receipt receipt, boolean repeated, boolean redelivered) {
            this.redelivered = redelivered;
            this.key = key;
            this.repeated = repeated;
            receipts.add(receipt);
        }

        @Override
        public boolean isRepeat() {
            return redelivered;
        }

        @Override
        public boolean mayBeRetried() {
            return !ended;
        }

        @Override
        void finished(@Nullable RuntimeException failure, boolean abandoned) {
            synchronized (UpstreamReceipts.this) {
                over = true;
                cause = failure;
                open--;
                finished++;
                if (abandoned) {
                    requestStop(failure);
                } else if (failure == null && !ended) {
                    attempts.remove(key, this);
                }
                settle();
                stopIfBlocked();
            }
        }

        void settle() {
            RuntimeException failure = cause;
            if (!over) {
                return;
            } else if (failure == null) {
                receipts.forEach(Receipt::done);
            } else if (stopping) {
                withhold(receipts);
            } else {
                receipts.forEach(receipt -> receipt.fail(failure));
            }
            receipts.clear();
        }
    }
}
