package io.tidegate.spi;

import io.tidegate.attr.AttrList;
import java.util.Optional;

/**
 * One end of a link while it is negotiated. The dialler makes its offer; the listener attaches to that and makes its
 * own; the dialler attaches. Both ends then wait until neither {@linkplain #awaited awaits} anything. If either refuses, both abandon it and try the next candidate. One thread at a time
 * uses it, and only {@link #start} runs in the loop.
 */
public interface LinkSetup {
    /** {@return what the peer needs to reach this end} */
    default AttrList offer() {
        return AttrList.empty();
    }

    /** Reaches the other end through its offer, which is authentic but must still be checked. */
    default void attach(AttrList peerOffer) throws UnavailableException {}

    /**
     * Moves on the proof that this link really joins the two ends, without waiting. It is called again and again after
     * {@link #attach}, at the listener first, until neither end awaits anything or the dialler's patience ends.
     *
     * @return what has yet to happen, worded as the reason for giving up; or nothing, once this end is satisfied
     * @throws UnavailableException if the proof has failed
     */
    default Optional<String> awaited() throws UnavailableException {
        return Optional.empty();
    }

    /** Both ends are satisfied: hands everything over to the link. The peer may already have begun to send. */
    Link start(LinkHost host);

    /** Frees everything, in place of {@link #start}. */
    default void abandon() {}
}
