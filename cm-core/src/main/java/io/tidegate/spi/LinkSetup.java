package io.tidegate.spi;

import io.tidegate.attr.AttrList;

/**
 * One end of a link while it is negotiated. The dialler makes its offer; the listener attaches to that and makes its
 * own; the dialler attaches. If either refuses, both abandon it and try the next candidate. One thread at a time
 * uses it, and only {@link #start} runs in the loop.
 */
public interface LinkSetup {
    /** {@return what the peer needs to reach this end} */
    default AttrList offer() {
        return AttrList.empty();
    }

    /** Reaches the other end through its offer, which is authentic but must still be checked. */
    default void attach(AttrList peerOffer) throws UnavailableException {}

    /** Both ends have attached: hands everything over to the link. The peer may already have begun to send. */
    Link start(LinkHost host);

    /** Frees everything, in place of {@link #start}. */
    default void abandon() {}
}
