package io.tidegate;

import java.time.Duration;

/**
 * Chosen bytes of a block, which may still be on their way. Start several before waiting for any, and they overlap;
 * those that are open together must fit in {@code memory.receive} together.
 * Thread-safe.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Pull extends AutoCloseable {
    /**
     * Waits for the bytes, and returns them one after another in a sealed block. That is closed with this pull, unless it is
     * {@linkplain Block#retain() retained}.
     *
     * @throws DeadlineException if they have not come in time; the pull goes on
     * @throws WithdrawnException if the publisher has taken the event back
     * @throws PeerLostException if the connection has ended
     * @throws IllegalStateException if an inline handler would have to wait
     */
    Block await(Duration timeout);

    /** Gives up what has not come, and frees what has. Closing twice is harmless. */
    @Override
    void close();
}
