package io.tidegate.internal.format;

import io.tidegate.Format;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The code compiled for one event class. It is stored with that class, and so is unloaded with it. Any thread may ask:
 * the path is cold, and under a lock.
 */
final class Compiled {
    /** Peers choose the formats, so only the readers that were asked for most recently are kept. */
    private static final int MAX_READERS = 128;

    private static final ClassValue<Compiled> CLASSES = new ClassValue<>() {
        @Override
        protected Compiled computeValue(Class<?> type) {
            return new Compiled(type);
        }
    };

    private static final Compiled TEXT = new Compiled(String.class);
    private static final Compiled BYTES = new Compiled(byte[].class);

    private final Class<?> type;
    private final Map<Format, ValueReader> readers = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable ValueWriter writer;

    private Compiled(Class<?> type) {
        this.type = type;
    }

    static Compiled of(Class<?> type) {
        // Stored with one of the JDK's classes, the code would keep this library's class loader for good.
        return type == String.class ? TEXT : type == byte[].class ? BYTES : CLASSES.get(type);
    }

    synchronized ValueWriter writer() {
        if (writer == null) {
            writer = WriterCompiler.compile(type);
        }
        return writer;
    }

    synchronized ValueReader reader(Format wire) {
        ValueReader reader = readers.get(wire);
        if (reader == null) {
            reader = Evolution.event(wire, type);
            readers.put(wire, reader);
            if (readers.size() > MAX_READERS) {
                readers.remove(readers.keySet().iterator().next());
            }
        }
        return reader;
    }
}
