package io.tidegate.internal.rpc;

import io.tidegate.ClosedException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.internal.task.Helpers;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches and closes the streams between a requester and a service. Any thread may use it. */
final class StreamClosing {
    private static final Logger LOG = LoggerFactory.getLogger(StreamClosing.class);

    private StreamClosing() {}

    /** Reports each event that could not be delivered, in order, and then the subscription's end. */
    @SuppressWarnings("FutureReturnValueIgnored") // the callback takes both outcomes
    static void watch(Subscription<?> subscription, Consumer<TidegateException> skipped, Consumer<String> over) {
        // On a helper, as a future that is already complete would run the callback inside this call.
        subscription
                .whenEnded()
                .whenCompleteAsync(
                        (unused, thrown) -> {
                            Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
                            if (failure instanceof TidegateException one
                                    && !(one instanceof PeerLostException || one instanceof ClosedException)) {
                                skipped.accept(one);
                                watch(subscription, skipped, over);
                            } else {
                                over.accept(failure == null ? "it was closed" : String.valueOf(failure.getMessage()));
                            }
                        },
                        Helpers::run);
    }

    /** Ends and closes a stream. What it did not deliver is reported by the futures, so it is not thrown here. */
    static void finish(Publication<?> publication) {
        try (publication) {
            publication.end();
        } catch (TidegateException e) {
            LOG.debug("closing {}", publication, e);
        }
    }

    static void finish(@Nullable Subscription<?> subscription) {
        try {
            if (subscription != null) {
                subscription.close();
            }
        } catch (ClosedException e) {
            LOG.debug("closing {}", subscription, e);
        }
    }
}
