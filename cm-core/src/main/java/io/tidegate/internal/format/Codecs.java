package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes encoders and decoders, for a class that has a {@link Format}, or {@link DynamicEvent}. Any thread may call it. */
public final class Codecs {
    private Codecs() {}

    /** Returns a new encoder, which shares its compiled code with all others of the class. */
    public static <T> Encoder<T> encoder(Class<T> type) {
        return type == DynamicEvent.class
                ? new DynamicEncoder<>()
                : new RecordEncoder<>(Format.of(type), Compiled.of(type).writer());
    }

    /**
     * Returns a new decoder of events that were encoded with the format {@code wire}.
     *
     * @throws FormatException naming the field, if no such event could be read as {@code type}
     */
    public static <T> Decoder<T> decoder(Format wire, Class<T> type) {
        return new EventDecoder<>(
                type == DynamicEvent.class
                        ? Dynamic.reader(wire)
                        : Compiled.of(type).reader(wire));
    }

    /**
     * Fails early for a class that cannot be an event.
     *
     * @throws FormatException if it has no format, has an annotation that is not valid, or is not open to us
     */
    public static void check(Class<?> type) {
        if (type != DynamicEvent.class) {
            Compiled.of(type).writer();
            Compiled.of(type).reader(Format.of(type));
        }
    }

    /** Returns whether an event of the format can hold a block, at any depth. */
    public static boolean holdsBlocks(Format format) {
        return holdsBlocks(format, null);
    }

    /** The set of visited recursive formats is null until one is met. */
    private static boolean holdsBlocks(Format format, @Nullable Set<Format> met) {
        for (int i = 0; i < format.size(); i++) {
            Format.Type type = format.type(i);
            while (type.kind() == Kind.LIST || type.kind() == Kind.MAP) {
                type = type.element();
            }
            if (type.isRecursive()) {
                met = met == null ? Collections.newSetFromMap(new IdentityHashMap<>()) : met;
                if (!met.add(type.format())) {
                    continue;
                }
            }
            if (type.kind() == Kind.BLOCK || (type.kind() == Kind.RECORD && holdsBlocks(type.format(), met))) {
                return true;
            }
        }
        return false;
    }

    /** Returns the format as it travels, in under 1 MiB. */
    public static byte[] toBytes(Format format) {
        return FormatBytes.write(format);
    }

    /**
     * Reads the format that fills {@code at} to {@code end}.
     *
     * @throws MalformedException if the bytes are not one
     */
    public static Format readFormat(ByteBuffer in, int at, int end) {
        return FormatBytes.read(in, at, end);
    }

    private abstract static class SinkEncoder<T> implements Encoder<T> {
        private static final ByteBuffer NOWHERE = ByteBuffer.allocateDirect(0);

        private final ByteSink sink = new ByteSink();

        abstract ValueWriter writerOf(T event);

        @Override
        public final int encode(T event, ByteBuffer out, int at, int limit, List<Block> blocks) {
            sink.start(at, limit, blocks);
            writerOf(event).write(sink, out, event);
            return sink.position() <= limit ? (int) sink.position() : -1;
        }

        @Override
        public final long sizeOf(T event) {
            sink.start(0, -1, null);
            writerOf(event).write(sink, NOWHERE, event);
            return sink.position();
        }
    }

    private static final class RecordEncoder<T> extends SinkEncoder<T> {
        private final Format format;
        private final ValueWriter writer;

        RecordEncoder(Format format, ValueWriter writer) {
            this.format = format;
            this.writer = writer;
        }

        @Override
        public Format formatOf(T event) {
            return format;
        }

        @Override
        ValueWriter writerOf(T event) {
            return writer;
        }
    }

    /** Keeps the writers of a few recent formats, as a stream of JSON often alternates between shapes. */
    private static final class DynamicEncoder<T> extends SinkEncoder<T> {
        private static final int RECENT = 16;

        private final @Nullable Format[] formats = new Format[RECENT];
        private final ValueWriter[] writers = new ValueWriter[RECENT];
        private int victim;

        @Override
        public Format formatOf(T event) {
            return ((DynamicEvent) event).format();
        }

        @Override
        ValueWriter writerOf(T event) {
            Format format = formatOf(event);
            for (int i = 0; i < RECENT; i++) {
                if (format.equals(formats[i])) {
                    return writers[i];
                }
            }
            ValueWriter writer = Dynamic.writer(format);
            formats[victim] = format;
            writers[victim] = writer;
            victim = (victim + 1) % RECENT;
            return writer;
        }
    }

    private static final class EventDecoder<T> implements Decoder<T> {
        private final ByteSource source = new ByteSource();
        private final ValueReader reader;

        EventDecoder(ValueReader reader) {
            this.reader = reader;
        }

        @Override
        @SuppressWarnings("unchecked") // The reader was built for T.
        public T decode(ByteBuffer in, int at, int end, List<Block> blocks) {
            source.start(at, end, blocks);
            Object event = reader.read(source, in);
            source.finish();
            return (T) Objects.requireNonNull(event);
        }
    }
}
