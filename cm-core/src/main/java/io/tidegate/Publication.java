package io.tidegate;

import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The sending end of a stream. Each event is encoded once, and goes to every subscriber in the order of submission.
 *
 * <p><b>Threads.</b> Any threads may call any method at once.
 *
 * <p><b>Ownership.</b> Close it, or its manager does. A submitted event's blocks are still the caller's to close.
 *
 * @param <T> the event type
 */
public interface Publication<T> extends AutoCloseable {
    /** {@return the stream's name} */
    String stream();

    /**
     * Dials a subscriber that listens, and returns once it is subscribed. Either may start first.
     *
     * @throws DeadlineException if that takes more than {@code connect-timeout}
     * @throws FormatException if the subscriber cannot read this type
     */
    Connection connect(Contact subscriber);

    /**
     * Stops serving the subscriber that was dialled at a contact, and dialling it. What is queued for it is given up, and
     * its loss is no longer thrown. Its subscription reports that it was disconnected.
     *
     * @return whether the contact had been dialled
     */
    boolean disconnect(Contact subscriber);

    /** {@return how many subscribers there are now} */
    int subscribers();

    /**
     * Waits until there are at least {@code count} subscribers. Whatever is submitted afterwards reaches them.
     *
     * @throws DeadlineException if they do not come in time
     * @throws FormatException if one came and could not read this type; the call may be repeated
     */
    void awaitSubscribers(int count, Duration timeout);

    /**
     * Sends an event, and returns its sequence number, counted from 1. Arrays are copied before this returns; blocks
     * are sealed and read later. It waits, up to {@code submit-timeout}, only while a lossless subscriber is full; and before the first event, for the subscribers of {@code wait-for}.
     *
     * @throws DeadlineException if no room came; the event was sent to nobody
     * @throws PeerLostException if a lossless subscriber that this publication dialled has left, or stayed away for {@code
     *     redial-timeout}; the event was sent to nobody. That is thrown once, unless no other such subscriber is left
     */
    long submit(T event);

    /** Sends an event with free-form attributes, which subscribers find in {@link EventInfo#attributes()}. */
    long submit(T event, AttrList attributes);

    /** As {@link #submit(Object)}, but waits up to {@code timeout}. The exception names the subscriber that is full. */
    long submit(T event, Duration timeout);

    /**
     * Sends events in order, as {@link #submit(Object)} would one by one, and returns the last one's sequence number, or 0
     * if there are none. Records of plain values cost less this way. Other threads' events may come between them.
     *
     * @throws BatchException if one of them could not be sent, with the cause and the count of those before it
     * @throws NullPointerException if one is null; none was sent
     */
    long submitAll(List<? extends T> events);

    /** Sends an event if that needs no wait, and returns its sequence number; or else sends nothing, and returns 0. */
    default long trySubmit(T event) {
        return trySubmit(event, AttrList.empty());
    }

    /** As {@link #trySubmit(Object)}, with attributes. */
    long trySubmit(T event, AttrList attributes);

    /**
     * Returns a future that completes, on a thread of the manager's, once {@link #trySubmit} is worth calling again:
     * there is room, or it would throw.
     */
    CompletableFuture<@Nullable Void> whenRoom();

    /**
     * Passes on a gap in the source of these events. Subscribers find it in {@link EventInfo#missed()} and {@link
     * EventInfo#restarted()} of the next event, or as a failure if only the end follows.
     */
    void reportGap(long missed, boolean restarted);

    /** Says that the next event may repeat an earlier one, so that its {@link EventInfo#redelivered()} is true. */
    void reportRepeat();

    /** {@return whether its subscribers are served, awaited or given up} */
    Health health();

    /** {@return the account of each subscriber and group, including those that are away and awaited} */
    List<SubscriberStatistics> statistics();

    /**
     * Waits until the handler of every lossless subscriber has returned from all events up to {@code sequence}. Time
     * spent waiting for a subscriber's pull window does not count. Each failure below is thrown once.
     *
     * @throws HandlerException if a handler threw on one of them
     * @throws PeerLostException if a subscriber was lost before it had handled them
     * @throws FormatException if a subscriber could not read them
     * @throws DeadlineException if the time ran out; the message names the subscriber
     */
    void awaitHandled(long sequence, Duration timeout);

    /**
     * Waits until all events up to {@code sequence} are synced to the log, where they outlast a crash of the host.
     *
     * @throws TidegateException if the log cannot be written, as on a full disk
     * @throws DeadlineException if the time ran out
     * @throws IllegalStateException if the publication has no {@code log}
     */
    void awaitStored(long sequence, Duration timeout);

    /** {@return the sequence number of the last event, or 0} With a {@code log}, that may be one of an earlier publication. */
    long lastSequence();

    /** Ends the stream, after the events submitted so far. It waits only for the subscribers of {@code wait-for}. Ending twice is harmless. */
    void end();

    /**
     * Waits, up to {@code close-timeout}, until the subscribers have received what was submitted. Unless {@link
     * #end()} came first, they then see a publisher that left. With a {@code log}, it first waits until all is stored. Closing twice is harmless.
     *
     * @throws TidegateException if events were not stored, or not delivered, with their count
     */
    @Override
    void close();
}
