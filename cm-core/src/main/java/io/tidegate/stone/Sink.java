package io.tidegate.stone;

import io.tidegate.Block;
import io.tidegate.attr.AttrList;
import org.jspecify.annotations.Nullable;

/**
 * A stone with an input and no output: a terminal or a bridge. Thread-safe.
 *
 * @param <T> the event type
 */
public abstract sealed class Sink<T> extends Stone implements Input<T> permits Terminal, Bridge {
    /**
     * A terminal's handler that also wants each event's attributes.
     *
     * <p>Threads and ownership are as for an {@link Operator}.
     *
     * @param <T> the event type
     */
    @FunctionalInterface
    public interface WithAttributes<T> {
        /** Handles one event. Its blocks may be closed when this returns, unless {@linkplain Block#retain() retained}. */
        void handle(T event, AttrList attributes) throws Exception;
    }

    Sink(Wiring wiring, String kind, String name) {
        super(wiring, kind, name);
    }

    @Override
    final @Nullable String lack() {
        return null;
    }
}
