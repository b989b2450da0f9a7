package io.tidegate;

import java.util.Optional;

/** A stream that a peer publishes. Immutable. */
public interface StreamInfo {
    /** {@return the stream's name} */
    String name();

    /** {@return the format of its events; for dynamic events, that of the latest, or nothing before the first} */
    Optional<Format> format();

    /** {@return the number that its events have as their {@link EventInfo#origin()}} */
    long origin();

    /** {@return whether it is kept in a log} */
    boolean hasLog();

    /** {@return the sequence of the oldest event that its log has not trimmed, or 0 without a log} */
    long firstSequence();

    /** {@return the sequence of its last event, or 0; with a log, of the last that is stored} */
    long lastSequence();
}
