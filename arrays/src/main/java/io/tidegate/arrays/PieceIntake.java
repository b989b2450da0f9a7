package io.tidegate.arrays;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Takes a subscription's pieces until a step is whole, and tells the stream's true end from a loss. It belongs to the reader's thread. */
final class PieceIntake {
    /** How soon it notices what only {@link #allDelivered} tells. */
    private static final Duration LOOK = Duration.ofMillis(100);

    private final Subscription<Piece> subscription;
    private final WholeSteps steps;

    /** The subscription does not end while pieces are held, so this tells of an end within a step. It may get a failure in its place. */
    private @Nullable CompletableFuture<@Nullable Void> allDelivered;

    /** Writers that dial in end one by one. */
    private final boolean listens;

    private int ends;
    private boolean ended;
    private boolean lostWriter;

    PieceIntake(ConnectionManager manager, String stream, List<Contact> writers, AttrList settings, WholeSteps steps) {
        this.steps = steps;
        listens = writers.isEmpty();
        SubscriptionBuilder<Piece> builder =
                manager.subscribe(stream, Piece.class, settings).pullOnDemand();
        for (Contact writer : writers) {
            builder = builder.from(writer);
        }
        subscription = builder.open();
    }

    /** Returns true once a step is whole, or false at the end. */
    boolean awaitWholeStep(Patience patience) {
        try {
            while (!steps.isWhole() && !ended) {
                checkDelivered();
                receive(patience);
            }
            return steps.isWhole();
        } catch (PeerLostException e) {
            lostWriter = true;
            throw e;
        }
    }

    boolean hasLostWriter() {
        return lostWriter;
    }

    /** Unless it leaves {@code byChoice}, writers keep the place of an at-least-once reader, with what it has not finished. */
    void close(boolean byChoice) {
        if (byChoice) {
            subscription.unsubscribe();
        } else {
            subscription.close();
        }
        steps.clear();
    }

    /** Tells their writers of pieces that cannot be used, and leaves the stream, so that none is tried again. */
    void refuse(List<WholeSteps.Held> pieces, Throwable cause) {
        pieces.forEach(held -> held.receipt().fail(cause));
        close(false);
    }

    private void receive(Patience patience) {
        Duration left = patience.left();
        boolean lastLook = left.compareTo(LOOK) <= 0;
        Piece piece;
        try {
            piece = subscription.next(lastLook ? left : LOOK);
        } catch (DeadlineException e) {
            if (lastLook) {
                throw new DeadlineException(steps.lack() + ", after " + patience, e);
            }
            return;
        }
        if (piece == null) {
            if (!listens || ++ends >= steps.ranks()) {
                end();
            }
            return;
        }
        EventInfo info = subscription.info();
        var held = new WholeSteps.Held(piece, info.defer(), info.missed() + piece.abandoned());
        try {
            steps.add(held, info.redelivered(), info.publisher().name());
        } catch (TidegateException e) {
            refuse(List.of(held), e);
            throw e;
        }
    }

    private void checkDelivered() {
        if (allDelivered == null && !steps.isEmpty()) {
            allDelivered = subscription.whenDelivered(steps.ranks());
        }
        if (allDelivered != null && allDelivered.isDone()) {
            joinDelivered();
            if (!steps.isEmpty()) {
                String lack = steps.lack();
                steps.clear();
                throw new TidegateException(lack + ", and all have ended the stream");
            }
        }
    }

    /** Closing completes the future, so that a failure that it has taken is sure to be seen. */
    private void end() {
        ended = true;
        subscription.unsubscribe();
        try {
            joinDelivered();
        } catch (ClosedException e) {
            // It had taken none.
        }
    }

    private void joinDelivered() {
        CompletableFuture<@Nullable Void> future = allDelivered;
        allDelivered = null;
        try {
            if (future != null) {
                future.join();
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }
}
