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

    /** {@return how many events meant for this subscription were dropped just before this one} */
    long missed();

    /** {@return whether the event may have been delivered before, here or to another subscriber} */
    boolean redelivered();

    /**
     * Returns whether no further event of this channel is ready. A consumer that buffers its work should finish it now,
     * before the publisher is told that this event is handled. It is always true of a stream's last event.
     */
    boolean endOfBatch();
}
