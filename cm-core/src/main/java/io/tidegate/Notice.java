package io.tidegate;

import java.util.Optional;

/**
 * News of a peer, a subscriber or a publisher that came or went, or of a filter that fails. Immutable. Its {@code
 * toString} is a line for a log.
 */
public interface Notice {
    /** What happened. Later versions may add kinds. */
    enum Kind {
        /** A connection opened. */
        PEER_CONNECTED,
        /** A connection closed in good order. */
        PEER_LEFT,
        /** A connection broke: its peer died, fell silent or broke the protocol. */
        PEER_LOST,
        /** One of this manager's publications gained a subscriber. */
        SUBSCRIBER_JOINED,
        /** A subscriber closed its subscription, or reached the end. */
        SUBSCRIBER_LEFT,
        /** A subscriber's connection broke, or it refused the stream, or it overflowed and was disconnected. */
        SUBSCRIBER_LOST,
        /** One of this manager's subscriptions gained a publisher. */
        PUBLISHER_JOINED,
        /** A publisher ended its stream, and its events have been handled. */
        PUBLISHER_ENDED,
        /** A publisher went without ending its stream, and the events that came have been handled. */
        PUBLISHER_LOST,
        /**
         * A publisher could not evaluate a subscription's {@code where} on an event, and left it out. The text names the
         * field. It comes once for a subscription, whose {@linkplain Statistics.OfSubscription statistics} count on.
         */
        FILTER_FAILED,
        /** A subscriber or a publisher stayed away for {@code redial-timeout}. The text has the cause, and what is lost. */
        GAVE_UP,
        /** A connection goes on in a lesser way, and loses nothing: a rail has failed, or a multicast is not heard. */
        FELL_BACK
    }

    /** {@return what happened} */
    Kind kind();

    /** {@return the manager that it happened to} */
    Peer peer();

    /** {@return the stream, unless the notice is about a connection} */
    Optional<String> stream();
}
