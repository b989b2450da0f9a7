package io.tidegate;

import java.util.Optional;

/** How a publication or a subscription is doing, for a health check. Immutable. */
public interface Health {
    /** The states. Where several apply, the later one is given. */
    enum State {
        /** Nothing is amiss. */
        WORKING,
        /** The stream is over. */
        ENDED,
        /** A peer is away, and is being dialled or waited for. */
        RECOVERING,
        /** It has given up on a peer, and none has taken that one's place. Any other peers are still served. */
        FAILED,
        /** It was closed. */
        CLOSED
    }

    /** {@return the state} */
    State state();

    /** {@return what went wrong, while it is recovering or has failed} */
    Optional<String> cause();
}
