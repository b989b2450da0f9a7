package io.tidegate.internal.format;

import io.tidegate.Format;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ties the codecs of records that contain themselves into loops, and bounds how deep their values nest. A loop is
 * closed on the compiling thread, before any other sees the codec.
 */
final class Recursion {
    private Recursion() {}

    /** Counts the level if the type is recursive. Writers, readers and {@link Layout#skip} count the same levels. */
    static ValueWriter bounded(Format.Type type, ValueWriter writer) {
        return type.isRecursive() ? new BoundedWriter(writer) : writer;
    }

    static ValueReader bounded(Format.Type wire, ValueReader reader) {
        return wire.isRecursive() ? new BoundedReader(reader) : reader;
    }

    private record BoundedWriter(ValueWriter writer) implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            sink.enterRecursive();
            try {
                writer.write(sink, out, value);
            } finally {
                sink.leaveRecursive();
            }
        }
    }

    private record BoundedReader(ValueReader reader) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            source.enterRecursive();
            try {
                return reader.read(source, in);
            } finally {
                source.leaveRecursive();
            }
        }
    }

    /** The writers that one compilation has begun. */
    static final class Writers {
        private final IdentityHashMap<Format, LaterWriter> begun = new IdentityHashMap<>();

        /** Returns the writer of a record type, which is made only once if the type is recursive. */
        ValueWriter of(Format.Type type, Supplier<ValueWriter> maker) {
            if (!type.isRecursive()) {
                return maker.get();
            }
            LaterWriter later = begun.get(type.format());
            if (later != null) {
                return later;
            }
            later = new LaterWriter();
            begun.put(type.format(), later);
            ValueWriter made = maker.get();
            later.writer = made;
            return made;
        }
    }

    /** The readers that one compilation has begun. */
    static final class Readers {
        private final IdentityHashMap<Format, Map<Object, LaterReader>> begun = new IdentityHashMap<>();

        /** As {@link Writers#of}, but once for each {@code use} of the type, such as a class that it is read as. */
        ValueReader of(Format.Type type, Object use, Supplier<ValueReader> maker) {
            if (!type.isRecursive()) {
                return maker.get();
            }
            var later = new LaterReader();
            LaterReader earlier = begun.computeIfAbsent(type.format(), unused -> new HashMap<>())
                    .putIfAbsent(use, later);
            if (earlier != null) {
                return earlier;
            }
            ValueReader made = maker.get();
            later.reader = made;
            return made;
        }
    }

    private static final class LaterWriter implements ValueWriter {
        private @Nullable ValueWriter writer;

        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            Objects.requireNonNull(writer).write(sink, out, value);
        }
    }

    private static final class LaterReader implements ValueReader {
        private @Nullable ValueReader reader;

        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            return Objects.requireNonNull(reader).read(source, in);
        }
    }
}
