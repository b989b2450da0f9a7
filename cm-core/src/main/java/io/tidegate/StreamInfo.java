package io.tidegate;

import java.util.Optional;

/** A stream that a peer publishes. Immutable. */
public interface StreamInfo {
    /** {@return the stream's name} */
    String name();

    /** {@return the format of its events; for dynamic events, that of the latest, or nothing before the first} */
    Optional<Format> format();
}
