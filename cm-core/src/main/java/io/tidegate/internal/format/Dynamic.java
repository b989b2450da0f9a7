package io.tidegate.internal.format;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Codecs for dynamic events. They define no class, as a stream of JSON may bring a new format with every line. */
final class Dynamic {
    private Dynamic() {}

    static ValueWriter writer(Format format) {
        return writer(format, new Recursion.Writers());
    }

    private static ValueWriter writer(Format format, Recursion.Writers known) {
        var fields = new ValueWriter[format.size()];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = format.isSealed() ? present(format.type(i), known) : writer(format.type(i), known);
        }
        return format.isSealed() ? new VariantWriter(fields) : new EventWriter(fields);
    }

    private static ValueWriter writer(Format.Type type, Recursion.Writers known) {
        ValueWriter writer = present(type, known);
        return Layout.hasPresenceByte(type) ? new Containers.OptionalWriter(writer) : writer;
    }

    private static ValueWriter present(Format.Type type, Recursion.Writers known) {
        ValueWriter writer = switch (type.kind()) {
            case RECORD -> known.of(type, () -> writer(type.format(), known));
            case MAP -> new Containers.MapWriter(writer(type.key(), known), writer(type.element(), known));
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListWriter(writer(type.element(), known))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> Layout.writerOf(type.kind());
        };
        return Recursion.bounded(type, writer);
    }

    static ValueReader reader(Format format) {
        return reader(format, new Recursion.Readers());
    }

    private static ValueReader reader(Format format, Recursion.Readers known) {
        var fields = new ValueReader[format.size()];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = format.isSealed()
                    ? present(format.type(i), format.name(i), known)
                    : reader(format.type(i), format.name(i), known);
        }
        return new EventReader(format, fields);
    }

    static ValueReader reader(Format.Type type, String name, Recursion.Readers known) {
        ValueReader reader = present(type, name, known);
        return Layout.hasPresenceByte(type) ? new Containers.OptionalReader(reader) : reader;
    }

    private static ValueReader present(Format.Type type, String name, Recursion.Readers known) {
        ValueReader reader = switch (type.kind()) {
            case RECORD -> known.of(type, DynamicEvent.class, () -> reader(type.format(), known));
            case MAP ->
                new Containers.MapReader(
                        reader(type.key(), name, known),
                        reader(type.element(), name, known),
                        Layout.minSize(type.key()) + Layout.minSize(type.element()),
                        name);
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListReader(reader(type.element(), name, known), Layout.minSize(type.element()))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> Layout.readerOf(type.kind());
        };
        return Recursion.bounded(type, reader);
    }

    private static @Nullable Object[] valuesOf(@Nullable Object event) {
        return ApiAccess.values((DynamicEvent) Objects.requireNonNull(event));
    }

    private static final class VariantWriter implements ValueWriter {
        private final ValueWriter[] variants;

        VariantWriter(ValueWriter[] variants) {
            this.variants = variants;
        }

        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object event) {
            @Nullable Object[] values = valuesOf(event);
            int index = 0;
            while (values[index] == null) {
                index++;
            }
            sink.putInt(out, index);
            variants[index].write(sink, out, values[index]);
        }
    }

    private static final class EventWriter implements ValueWriter {
        private final ValueWriter[] fields;

        EventWriter(ValueWriter[] fields) {
            this.fields = fields;
        }

        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object event) {
            @Nullable Object[] values = valuesOf(event);
            for (int i = 0; i < fields.length; i++) {
                fields[i].write(sink, out, values[i]);
            }
        }
    }

    private static final class EventReader implements ValueReader {
        private final Format format;
        private final ValueReader[] fields;

        EventReader(Format format, ValueReader[] fields) {
            this.format = format;
            this.fields = fields;
        }

        @Override
        public Object read(ByteSource source, ByteBuffer in) {
            @Nullable Object[] values = new Object[fields.length];
            if (format.isSealed()) {
                int index = source.getVariant(in, fields.length);
                values[index] = fields[index].read(source, in);
            } else {
                for (int i = 0; i < values.length; i++) {
                    values[i] = fields[i].read(source, in);
                }
            }
            return ApiAccess.event(format, values);
        }
    }
}
