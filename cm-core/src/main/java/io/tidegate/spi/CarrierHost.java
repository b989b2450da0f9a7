package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import org.jspecify.annotations.Nullable;

/**
 * What a manager does for a {@link Carrier}. Thread-safe.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface CarrierHost {
    /** {@return the manager's settings} */
    AttrList settings();

    /** Makes sure that the loop takes another turn soon. It costs a memory fence when the loop is running. */
    void wakeLoop();

    /** Has the loop {@linkplain Carrier#poll poll} this carrier from now on, for a proof that precedes its first link. */
    default void startPolling() {}

    /**
     * Asks the scheduler for a chunk of one of this carrier's pulls. Start it at once: its window is open now. This
     * takes a lock and reads the clock, so ask only after {@link Carrier#pullsChanged}, after a chunk, or once {@link
     * #nanosUntilNextChunk} has passed.
     *
     * @return the chunk, or null if none may start
     */
    @Nullable
    PullChunk nextChunk();

    /** {@return how long until {@link #nextChunk} is worth asking again; {@link Long#MAX_VALUE} if not by time alone} */
    long nanosUntilNextChunk();
}
