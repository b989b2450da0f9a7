package io.tidegate.spi;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A large event at its sender. Its body stays valid and unchanged until it is finished. It belongs to the loop.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Offer {
    /** {@return the bytes that go with the announcement, between position and limit; valid during {@link Link#offer}} */
    ByteBuffer head();

    /** {@return the bytes that the receiver pulls; never empty} */
    Body body();

    /**
     * Gives the memory back: the peer reads no more of it.
     *
     * @param failure null if the body was copied; or else why not, which the peer's {@link Pull#finish} was told too
     */
    void finish(@Nullable String failure);
}
