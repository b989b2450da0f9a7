package io.tidegate;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a stream, from one publisher or many. Each publisher's events arrive whole and in order.
 *
 * <p>A failure (a lost publisher, an event that cannot be read, a handler that threw) is thrown once, by the wait
 * that meets it. A subscription that still has a publisher, or can get one, goes on, and may be waited for again.
 *
 * <p>A dialled publisher whose connection breaks is dialled again, and is a failure only if it stays away for {@code
 * redial-timeout}. Meanwhile there is a {@link Notice}, and afterwards {@link EventInfo} tells what was missed. A
 * publisher that dialled in is a failure as soon as it is lost, unless delivery is {@code at-least-once} or its manager has a {@code name}.
 *
 * <p><b>Threads.</b> One thread at a time may call {@link #next}, {@link #poll}, {@link #acknowledge} and {@link #info}; any thread may call the rest.
 *
 * <p><b>Ownership.</b> Close it, or its manager does. An event's blocks are lent until it is handled.
 *
 * @param <T> the event type
 */
public interface Subscription<T> extends AutoCloseable {
    /** {@return the stream's name, or the pattern} */
    String stream();

    /**
     * Takes the next event of a subscription that has no handler. The call also tells the publisher that the previous
     * event is handled, and closes that event's blocks.
     *
     * @return the event, or null at the end: once all dialled publishers have ended the stream, or, where publishers dial in, once for each that ends it. With a folder, a later call waits for new publishers
     * @throws DeadlineException if nothing came in time
     * @throws PeerLostException if a publisher was lost, or left without ending the stream
     * @throws FormatException if an event could not be read
     */
    @Nullable
    T next(Duration timeout);

    /**
     * As {@link #next}, but returns null if nothing came in time. It also does so, at once, when all dialled publishers
     * have ended the stream, which {@link #health()} tells.
     */
    @Nullable
    T poll(Duration timeout);

    /** Says that the event that was taken last is handled, unless it was deferred, and closes its blocks. */
    void acknowledge();

    /** {@return the details of the event that {@link #next} returned last, valid until it is called again} */
    EventInfo info();

    /**
     * Waits until all dialled publishers, or one that dialled in, have ended the stream and their events are handled.
     *
     * @throws PeerLostException if a publisher was lost, or left without ending the stream
     * @throws HandlerException if the handler threw
     * @throws FormatException if an event could not be read
     * @throws ClosedException if the subscription was closed first
     */
    void awaitEnd();

    /** As {@link #awaitEnd()}, but throws {@link DeadlineException} after {@code timeout}. */
    void awaitEnd(Duration timeout);

    /** As {@link #awaitEnd()}, until this many publishers in all have ended the stream. */
    void awaitEnd(int publishers);

    /** As {@link #awaitEnd(int)}, but throws {@link DeadlineException} after {@code timeout}. */
    void awaitEnd(int publishers, Duration timeout);

    /** {@return a future that does what {@link #awaitEnd()} does, and completes on a thread of the manager's} */
    CompletableFuture<@Nullable Void> whenEnded();

    /** {@return a future that does what {@link #awaitEnd(int)} does} */
    CompletableFuture<@Nullable Void> whenEnded(int publishers);

    /**
     * As {@link #whenEnded()}, but completes once the last event has been handed over, though receipts are open. A consumer
     * that keeps deferred events until the stream is over finishes them then. A break may still bring them again.
     *
     * @return the future
     */
    CompletableFuture<@Nullable Void> whenDelivered();

    /** {@return a future that does the same for this many publishers} */
    CompletableFuture<@Nullable Void> whenDelivered(int publishers);

    /**
     * Takes the stream from one more publisher or folder, as {@link SubscriptionBuilder#from} does, and returns once that has
     * acknowledged. If it throws, the subscription is as it was.
     *
     * @throws DeadlineException if the publisher is not reached within {@code connect-timeout}
     * @throws FormatException if its events cannot be read as this type
     */
    void add(Contact publisher);

    /**
     * Unsubscribes from one publisher or folder, and gives up the place there unless a log stores it. A few events that have arrived may still be
     * delivered.
     *
     * @return whether the contact had been given to {@code from} or {@link #add}
     */
    boolean remove(Contact publisher);

    /**
     * {@return whether at least this many publishers have ended the stream or are given up, no other is connected or
     * awaited, and every failure has been thrown} It is for a consumer that carries on after losses. A publisher counts
     * once with the successors that it is recognised in, however often it was lost.
     */
    boolean isOver(int publishers);

    /** {@return whether its publishers are there, dialled again or given up} */
    Health health();

    /**
     * As {@link #close}, but gives up this subscriber's place, and the events that wait for it. A place that it took over
     * from another, which may yet come back, is handed back with whatever it has not handled.
     */
    void unsubscribe();

    /**
     * Stops delivery, and tells the publishers how far it came. A handler that is running finishes its event, and may
     * itself call this. Closing handles nothing: not the event that {@link #next} returned last, nor one that is deferred.
     * Under at-least-once the publishers hold this subscriber's place for {@code redial-timeout}, as after a crash. Closing
     * twice is harmless.
     */
    @Override
    void close();
}
