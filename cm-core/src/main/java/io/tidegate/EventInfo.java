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

    /**
     * Returns whether no further event of this channel is ready. A consumer that buffers its work should finish it now,
     * before the publisher is told that this event is handled. It is always true of a stream's last event; and of every
     * event in a group or with {@code delivery=at-least-once}, where one that counts as handled is never sent again.
     */
    boolean endOfBatch();
}
