package io.tidegate;

/**
 * Describes a subscription. One of {@code onEvent}, {@code inline} and {@code open} then starts it, and returns once
 * every publisher named by {@link #from} has acknowledged: whatever they submit from then on arrives. With no such
 * publisher, it takes the stream from all that {@linkplain Publication#connect connect} to this manager.
 *
 * <p>Starting throws {@link DeadlineException} if a publisher is not reached within {@code connect-timeout}, and
 * {@link FormatException} if its events cannot be read as this type.
 *
 * <p><b>Threads.</b> A builder belongs to one thread.
 *
 * @param <T> the event type
 */
public interface SubscriptionBuilder<T> {
    /** Adds a publisher to dial. It may start later, and may publish the stream later still. */
    SubscriptionBuilder<T> from(Contact publisher);

    /** Starts, handing events to {@code handler} one at a time on a delivery thread, where it may block. */
    Subscription<T> onEvent(Handler<? super T> handler);

    /** As {@link #onEvent(Handler)}, with each event's details. */
    Subscription<T> onEvent(Handler.WithInfo<? super T> handler);

    /**
     * Starts, running {@code handler} inside the network loop, for the lowest latency. Nothing else in this manager
     * moves while it runs, so it must not block.
     */
    Subscription<T> inline(Handler<? super T> handler);

    /** As {@link #inline(Handler)}, with each event's details. */
    Subscription<T> inline(Handler.WithInfo<? super T> handler);

    /** Starts with no handler: the caller takes the events with {@link Subscription#next}. */
    Subscription<T> open();
}
