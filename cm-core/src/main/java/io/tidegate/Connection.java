package io.tidegate;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What joins this manager to one peer, for all their streams in both directions. Thread-safe; the manager owns it. */
public interface Connection {
    /** {@return the manager at the other end} */
    Peer peer();

    /** {@return the transport that carries the events, then its provider if it has any, as in {@code fabric/local}} */
    String transport();

    /** {@return the card or interface that a fabric uses at this end, such as {@code mlx5_0}} */
    default Optional<String> device() {
        return Optional.empty();
    }

    /** {@return over how many links its pulls are striped just now} It is 1 unless {@code rails} is set. */
    default int rails() {
        return 1;
    }

    /** {@return the size in bytes of the largest event that is sent inline} */
    int piggybackLimit();

    /** {@return the other candidates, each with the reason why it was not chosen} */
    List<TransportStatus> rejected();

    /** {@return the time until the peer's next pull window, while events for the peer are waiting for one} */
    Optional<Duration> nextWindow();

    /** {@return whether the connection still works} */
    boolean isOpen();
}
