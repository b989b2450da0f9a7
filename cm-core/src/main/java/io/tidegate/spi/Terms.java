package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.util.OptionalInt;

/**
 * What the handshake has settled before a link is prepared. Immutable.
 *
 * <p>Only Tidegate implements this interface, and it may add methods.
 */
public interface Terms {
    /** {@return whether this end dialled} */
    boolean dialler();

    /** {@return this end's settings for the connection} */
    AttrList settings();

    /** {@return the smaller {@code piggyback-limit} that either end set; a link that cannot honour it must refuse} */
    OptionalInt piggybackLimit();

    /** {@return this end's address on the socket, which tells the interface that reaches the peer} */
    String localAddress();

    /** {@return whether another candidate will be tried if this one is refused} */
    default boolean hasFallback() {
        return false;
    }

    /** {@return 32 bytes that only the two ends of this connection know, and that never cross the wire} */
    byte[] secret();
}
