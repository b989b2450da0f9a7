package io.tidegate.internal.relay;

import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.attr.Units;
import io.tidegate.internal.task.Helpers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds the receipts of the events that were submitted to a publication, until its subscribers have handled them.
 * Thread-safe. While there are any, a helper thread waits for the oldest.
 */
public final class SubmittedReceipts {
    private record Submitted(long sequence, SharedReceipt receipt) {}

    private final Publication<?> publication;
    private final Consumer<RuntimeException> onFailure;
    private final ArrayDeque<Submitted> waiting = new ArrayDeque<>();

    /** Complete while no helper is at work. */
    private CompletableFuture<@Nullable Void> idle = CompletableFuture.completedFuture(null);

    /** {@code onFailure} is told what a wait for the subscribers threw, before the receipts are released. */
    public SubmittedReceipts(Publication<?> publication, Consumer<RuntimeException> onFailure) {
        this.publication = publication;
        this.onFailure = onFailure;
    }

    /** Retains a receipt. The sequences must rise. */
    public void add(long sequence, SharedReceipt receipt) {
        if (receipt.isAwaited()) {
            synchronized (this) {
                waiting.add(new Submitted(sequence, receipt.retain()));
                if (idle.isDone()) {
                    idle = new CompletableFuture<>();
                    Helpers.run(this::confirm);
                }
            }
        }
    }

    /** Returns a future that completes once no receipt is held. */
    public synchronized CompletableFuture<@Nullable Void> whenReleased() {
        return idle.copy();
    }

    /** Marks a receipt with what the publication threw. A retry that no subscriber is left for would lose the event. */
    public void fail(SharedReceipt receipt, RuntimeException thrown) {
        if (thrown instanceof PeerLostException
                && publication.statistics().stream()
                        .noneMatch(subscriber -> subscriber.overflow().equals("block"))) {
            receipt.abandon(thrown);
        } else {
            receipt.fail(thrown);
        }
    }

    /** Returns whether a failure is that of one event, and not of a subscriber. */
    public static boolean isOfOneEvent(RuntimeException thrown) {
        return thrown instanceof HandlerException || thrown instanceof FormatException;
    }

    private void confirm() {
        for (Submitted oldest = next(); oldest != null; oldest = next()) {
            try {
                publication.awaitHandled(oldest.sequence, Units.FOREVER);
            } catch (RuntimeException e) {
                fail(oldest.receipt, e);
                // A loss is thrown once, though it is also that of the events that follow.
                List<Submitted> later = isOfOneEvent(e) ? List.of() : takeAll();
                later.forEach(event -> fail(event.receipt, e));
                onFailure.accept(e);
                later.forEach(event -> event.receipt.release());
            }
            oldest.receipt.release();
        }
    }

    private synchronized @Nullable Submitted next() {
        if (waiting.isEmpty()) {
            idle.complete(null);
        }
        return waiting.poll();
    }

    private synchronized List<Submitted> takeAll() {
        List<Submitted> all = new ArrayList<>(waiting);
        waiting.clear();
        return all;
    }
}
