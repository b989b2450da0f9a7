package io.tidegate.spi;

import io.tidegate.attr.Key;
import java.util.List;

/**
 * What all roles share. Each manager makes its own instances with {@link java.util.ServiceLoader}.
 *
 * <p>Any thread may call it.
 */
public interface Plugin {
    /** {@return the name used in settings and errors} */
    String name();

    /** {@return the rank among plugins of one role: the highest is tried first} */
    int priority();

    /** {@return the settings that this plugin reads; a setting that nobody declares is an error} */
    default List<Key<?>> keys() {
        return List.of();
    }
}
