package io.tidegate.internal.codec;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Codecs for dynamic events. They define no class, as a stream of JSON may bring a new format with every line. */
final class Dynamic {
    // An exported way to share an event's arrays would let any caller change it.
    private static final MethodHandle CONSTRUCTOR;
    private static final MethodHandle VALUES;

    static {
        try {
            var lookup = MethodHandles.privateLookupIn(DynamicEvent.class, MethodHandles.lookup());
            CONSTRUCTOR = lookup.findConstructor(
                    DynamicEvent.class, MethodType.methodType(void.class, Format.class, Object[].class));
            VALUES = lookup.findGetter(DynamicEvent.class, "values", Object[].class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private Dynamic() {}

    static ValueWriter writer(Format format) {
        var fields = new ValueWriter[format.size()];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = writer(format.type(i));
        }
        return new EventWriter(fields);
    }

    private static ValueWriter writer(Format.Type type) {
        ValueWriter writer = switch (type.kind()) {
            case STRING -> Text.CODEC;
            case BLOCK -> BlockIndex.CODEC;
            case ANY -> Any.CODEC;
            case RECORD -> writer(type.format());
            case MAP -> new Containers.MapWriter(writer(type.key()), writer(type.element()));
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListWriter(writer(type.element()))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> Scalar.of(type.kind());
        };
        return Layout.hasPresenceByte(type) ? new Containers.OptionalWriter(writer) : writer;
    }

    static ValueReader reader(Format format) {
        var fields = new ValueReader[format.size()];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = reader(format.type(i), format.name(i));
        }
        return new EventReader(format, fields);
    }

    static ValueReader reader(Format.Type type, String name) {
        ValueReader reader = switch (type.kind()) {
            case STRING -> Text.CODEC;
            case BLOCK -> BlockIndex.CODEC;
            case ANY -> Any.CODEC;
            case RECORD -> reader(type.format());
            case MAP ->
                new Containers.MapReader(
                        reader(type.key(), name),
                        reader(type.element(), name),
                        Layout.minSize(type.key()) + Layout.minSize(type.element()),
                        name);
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListReader(reader(type.element(), name), Layout.minSize(type.element()))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> Scalar.of(type.kind());
        };
        return Layout.hasPresenceByte(type) ? new Containers.OptionalReader(reader) : reader;
    }

    private static final class EventWriter implements ValueWriter {
        private final ValueWriter[] fields;

        EventWriter(ValueWriter[] fields) {
            this.fields = fields;
        }

        @Override
        public void write(Sink sink, ByteBuffer out, @Nullable Object event) {
            Object[] values;
            try {
                values = (Object[]) VALUES.invokeExact((DynamicEvent) Objects.requireNonNull(event));
            } catch (Throwable e) {
                throw Records.unchecked(e);
            }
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
        public Object read(Source source, ByteBuffer in) {
            @Nullable Object[] values = new Object[fields.length];
            for (int i = 0; i < values.length; i++) {
                values[i] = fields[i].read(source, in);
            }
            try {
                return (DynamicEvent) CONSTRUCTOR.invokeExact(format, values);
            } catch (Throwable e) {
                throw Records.unchecked(e);
            }
        }
    }
}
