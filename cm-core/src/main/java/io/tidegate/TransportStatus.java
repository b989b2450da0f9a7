package io.tidegate;

import java.util.Optional;

/** Whether one way of carrying events can be used. Immutable. */
public interface TransportStatus {
    /** {@return the transport's name, then its provider's if it has any, as in {@code fabric/verbs}} */
    String name();

    /** {@return why it is not used, or nothing if it can be} */
    Optional<String> reason();
}
