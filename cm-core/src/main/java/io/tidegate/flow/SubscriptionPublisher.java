package io.tidegate.flow;

import io.tidegate.SubscriptionBuilder;
import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A stream as a {@link Flow.Publisher}. Each Flow subscriber gets a subscription of its own, which starts in the
 * background. Events beyond its demand stay queued, so the subscription's {@code overflow} applies.
 *
 * <p>The stream's end is {@code onComplete}. Whatever {@link io.tidegate.Subscription#awaitEnd()} would throw, such as
 * the loss of a publisher, is {@code onError}, as is a failure to start. Either closes the subscription, as does
 * cancelling. An event is handled when {@code onNext} returns; under at-least-once, one that has reached a {@link PublicationSubscriber} by then is handled once that stream's subscribers have handled it.
 *
 * <p>A gap or a restart is {@code onError} too, unless the subscriber is a {@link GapListener}, this was given one, or
 * the subscription itself asked for events to be dropped.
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
    private final @Nullable GapListener gaps;

    /**
     * Creates one.
     *
     * @param source describes a new subscription each time, as in {@code () -> cm.subscribe("s", S.class).from(peer)}
     */
    public SubscriptionPublisher(Supplier<SubscriptionBuilder<T>> source) {
        this.source = Objects.requireNonNull(source, "source");
        gaps = null;
    }

    /**
     * Creates one that goes on after a gap.
     *
     * @param source describes a new subscription each time
     * @param gaps is told of each gap, unless the Flow subscriber is itself a listener
     */
    public SubscriptionPublisher(Supplier<SubscriptionBuilder<T>> source, GapListener gaps) {
        this.source = Objects.requireNonNull(source, "source");
        this.gaps = Objects.requireNonNull(gaps, "gaps");
    }

    @Override
    public void subscribe(Flow.Subscriber<? super T> subscriber) {
        new Demand<T>(
                        Objects.requireNonNull(subscriber, "subscriber"),
                        subscriber instanceof GapListener own ? own : gaps)
                .start(source);
    }
}
