package io.tidegate;

import io.tidegate.attr.AttrList;

/**
 * The details of the event being handled. The object is reused for the next event, so keep its values and not the
 * object, and use it only on the thread that got the event.
 */
public interface EventInfo {
    /** {@return the stream's name} */
    String stream();

    /** {@return the manager that published the event} */
    Peer publisher();

    /** {@return the number that {@code submit} returned} */
    long sequence();

    /**
     * Returns a number for the numbering that {@link #sequence()} belongs to, so that a position which is kept elsewhere
     * is not applied to other events. All publications of one log share it, and a publication without a log has its own. A
     * publisher that dialled this subscriber has another for each contact that it dialled.
     */
    long origin();

    /** {@return the attributes that were submitted with the event} */
    AttrList attributes();

    /** * Returns how many events meant for this subscription were lost just before this one: dropped on overflow, failed,
     * or missed while the connection was down. The last count includes any that {@code where} would have rejected. */
    long missed();

    /** {@return whether the event may have been delivered before, here or to another subscriber} */
    boolean redelivered();

    /**
     * Returns whether this is the first event from a publication that has taken the place of a dialled one that went
     * without ending the stream. What that one had not delivered is lost, and is not counted in {@link #missed()}.
     */
    boolean restarted();

    /** {@return whether it comes from a log or was retained, having been submitted before this subscriber joined or came back} */
    boolean replayed();

    /** * Returns whether no further event of this channel is ready. A consumer that buffers its work should finish it now,
     * before the publisher is told that this event is handled. It is always true of a stream's last event; and of every
     * event that comes {@linkplain #atLeastOnce() at least once} and has not been deferred, as that is never sent again.
     */
    boolean endOfBatch();

    /** {@return whether the subscription has itself asked for events to be dropped, with {@code overflow=drop-oldest} or {@code latest}} */
    boolean lossy();

    /** {@return whether the publisher keeps the event until it is handled: in a group, or with {@code delivery=at-least-once}} */
    boolean atLeastOnce();

    /**
     * Leaves the event unhandled when the handler returns or {@code next} is called again. Later events go on being
     * delivered. A second call for one event gives the same receipt.
     *
     * @return the receipt that says when it is handled
     */
    Receipt defer();
}
