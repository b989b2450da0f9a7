package io.tidegate.spi;

import org.jspecify.annotations.Nullable;

/**
 * A large event at its receiver, from its announcement until its body has arrived.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Pull {
    /** No more chunks are handed out once this returns. For a pull that will fail. From any thread. */
    void stop();

    /**
     * Delivers the event, or reports its loss. Call it in the loop, once every chunk handed out is done and no read
     * can land any more; and tell the sender's {@link Offer#finish}.
     *
     * @param failure null if the whole body has arrived, and the sender's offer still stood; or else why not
     */
    void finish(@Nullable String failure);
}
