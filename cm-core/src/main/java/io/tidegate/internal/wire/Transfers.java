package io.tidegate.internal.wire;

import io.tidegate.spi.Body;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The large events of one connection, as its channels see them. It belongs to the loop. No callback runs inside a call
 * to one of these interfaces, so the caller may hold a lock.
 */
public interface Transfers {
    /**
     * Offers a body. Its head reaches the peer's channels in order with the frames sent before and after.
     *
     * @param head the bytes between position and limit, which are not interpreted, and are copied before this returns
     */
    OutgoingBody offer(ByteBuffer head, Body body, OutgoingBody.Owner owner);

    /**
     * Makes the queue in which one channel's bodies wait for memory.
     *
     * @param held the memory of the subscription's unreleased bodies, which all its queues count in
     * @param inPlace whether to borrow bodies where that is possible, in place of pulling them
     */
    PullQueue newPullQueue(String stream, AtomicLong held, boolean inPlace);

    /** Returns whether any offer is open. From any thread. */
    boolean hasOffers();
}
