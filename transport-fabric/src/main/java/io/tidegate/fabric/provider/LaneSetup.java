package io.tidegate.fabric.provider;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.UnavailableException;
import java.util.Optional;

/**
 * One end of a lane while it is negotiated, in the order that {@link io.tidegate.spi.LinkSetup} describes. One thread
 * at a time uses it, and only {@link #start} runs in the loop.
 */
public interface LaneSetup {
    /** {@return what the peer needs to reach this end} */
    AttrList offer();

    /** Reaches the other end through its offer, which is authentic but must still be checked. */
    void attach(AttrList peerOffer) throws UnavailableException;

    /** As {@link io.tidegate.spi.LinkSetup#awaited}. Once something is, the loop polls the provider. */
    default Optional<String> awaited() throws UnavailableException {
        return Optional.empty();
    }

    /**
     * Both ends are satisfied: hands everything over to the lane. The peer may already have begun to send; keep that
     * for a later {@link Provider#poll}, as the host takes no frames until this has returned.
     */
    Lane start(LaneHost host);

    /** Frees everything, in place of {@link #start}. */
    void abandon();
}
