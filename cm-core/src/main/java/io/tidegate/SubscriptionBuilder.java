package io.tidegate;

/**
 * Describes a subscription. One of {@code onEvent}, {@code inline} and {@code open} then starts it, and returns once
 * every publisher named by {@link #from} has acknowledged: whatever they submit from then on arrives. With no such
 * publisher, it takes the stream from all that {@linkplain Publication#connect connect} to this manager; and from this manager itself, unless that listens.
 *
 * <p>Starting throws {@link DeadlineException} if no publisher is reached within {@code connect-timeout}, and {@link FormatException} if the events of one cannot be read as this type. One that is absent beside others is thrown by the subscription's waits.
 *
 * <p><b>Threads.</b> A builder belongs to one thread.
 *
 * @param <T> the event type
 */
public interface SubscriptionBuilder<T> {
    /**
     * Adds a publisher to dial. It may start later, and may publish the stream later still. A {@linkplain Contact#folder folder} stands
     * for all that have a contact file there, now or later.
     */
    SubscriptionBuilder<T> from(Contact publisher);

    /**
     * Takes only the events for which an expression holds, such as {@code value > 20 && sensor.startsWith("t")}. The
     * publisher evaluates it, so the others never cross the wire. A second expression must hold as well. Starting throws {@link FormatException} if it does
     * not fit the publisher's format.
     *
     * @throws IllegalArgumentException if it is malformed, with the column
     */
    SubscriptionBuilder<T> where(String expression);

    /**
     * Joins a group that shares the stream: each event goes to one member that has room, and what a lost member had
     * not handled goes to another, flagged as {@linkplain EventInfo#redelivered() redelivered}.
     */
    SubscriptionBuilder<T> group(String name);

    /**
     * Delivers an event as soon as it is announced, and leaves its blocks at the publisher. They tell their length,
     * and give their bytes through {@link Block#pull}; any other way to read them may throw {@link IllegalStateException}.
     * The publisher keeps the event until its blocks are closed and their pulls have ended.
     */
    SubscriptionBuilder<T> pullOnDemand();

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
