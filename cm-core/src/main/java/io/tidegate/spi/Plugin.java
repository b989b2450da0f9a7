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

    /**
     * Returns new instances of the plugins in other roles that come in the same jar. They are then found even if their
     * own service file is lost, as when jars are merged and one file of each name is kept.
     */
    default List<Plugin> companions() {
        return List.of();
    }

    /** {@return the settings that this plugin reads; a setting that nobody declares is an error} */
    default List<Key<?>> keys() {
        return List.of();
    }
}
