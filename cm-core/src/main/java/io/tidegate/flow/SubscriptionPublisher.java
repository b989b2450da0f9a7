package io.tidegate.flow;

import io.tidegate.SubscriptionBuilder;
import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.function.Supplier;

/**
 * A stream as a {@link Flow.Publisher}. Each Flow subscriber gets a subscription of its own, which starts in the
 * background. Events beyond its demand stay queued, so the subscription's {@code overflow} applies.
 *
 * <p>The stream's end is {@code onComplete}. Whatever {@link io.tidegate.Subscription#awaitEnd()} would throw, such as
 * the loss of a publisher, is {@code onError}, as is a failure to start. Either closes the subscription, as does
 * cancelling. An event is handled when {@code onNext} returns.
 *
 * <p><b>Threads.</b> Thread-safe. {@code onNext} runs on a delivery thread, and may block.
 *
 * <p><b>Ownership.</b> An event's blocks are closed when {@code onNext} returns. {@linkplain io.tidegate.Block#retain()
 * Retain} them before an operator that buffers or changes threads.
 *
 * @param <T> the event type
 */
public final class SubscriptionPublisher<T> implements Flow.Publisher<T> {
    private final Supplier<SubscriptionBuilder<T>> source;

    /**
     * Creates one.
     *
     * @param source describes a new subscription each time, as in {@code () -> cm.subscribe("s", S.class).from(peer)}
     */
    public SubscriptionPublisher(Supplier<SubscriptionBuilder<T>> source) {
        this.source = Objects.requireNonNull(source, "source");
    }

    @Override
    public void subscribe(Flow.Subscriber<? super T> subscriber) {
        new Demand<T>(Objects.requireNonNull(subscriber, "subscriber")).start(source);
    }
}
