package io.tidegate;

/**
 * Takes a subscription's events, one at a time. What it throws is reported at both ends, and delivery goes on. Under at-least-once it first gets the event again, {@code retries} times.
 *
 * <p><b>Threads.</b> Calls for one subscription never overlap, though they may change thread. A handler that several
 * subscriptions share must be thread-safe.
 *
 * @param <T> the event type
 */
@FunctionalInterface
public interface Handler<T> {
    /** Handles one event. Its blocks are closed when this returns, unless they are {@linkplain Block#retain() retained} or it is {@linkplain EventInfo#defer() deferred}. */
    void handle(T event) throws Exception;

    /**
     * A handler that also wants each event's details.
     *
     * <p>Threads and ownership are as for {@link Handler}.
     *
     * @param <T> the event type
     */
    @FunctionalInterface
    interface WithInfo<T> {
        /** Handles one event. {@code info} is valid until this returns. */
        void handle(T event, EventInfo info) throws Exception;
    }
}
