package io.tidegate.internal.codec;

import io.tidegate.Format;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The code compiled for one record class. It hangs from that class, and so is unloaded with it. Any thread may ask:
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

    private final Class<?> type;
    private final Map<Format, ValueReader> readers = new LinkedHashMap<>(16, 0.75f, true);
    private @Nullable ValueWriter writer;

    private Compiled(Class<?> type) {
        this.type = type;
    }

    static Compiled of(Class<?> type) {
        return CLASSES.get(type);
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
            Format own = Records.format(type);
            if (wire.size() == 0 && own.size() > 0) {
                throw ReaderCompiler.nothingInCommon(wire, own, type.getSimpleName());
            }
            reader = ReaderCompiler.compile(wire, type, type.getSimpleName());
            readers.put(wire, reader);
            if (readers.size() > MAX_READERS) {
                readers.remove(readers.keySet().iterator().next());
            }
        }
        return reader;
    }
}
