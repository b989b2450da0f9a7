package io.tidegate.internal.format;

import static java.lang.invoke.MethodType.methodType;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;

/**
 * Compiles the writer of a record class. For {@code (long a, int b, String c)} the code is:
 *
 * <pre>{@code
 * int at = sink.reserve(12);
 * if (at >= 0) {
 *     out.putLong(at, (long) A.invokeExact(value));
 *     out.putInt(at + 8, (int) B.invokeExact(value));
 * }
 * TEXT.write(sink, out, C.invokeExact(value));
 * }</pre>
 */
final class WriterCompiler {
    private static final MethodType WRITE = methodType(void.class, ByteSink.class, ByteBuffer.class, Object.class);
    private static final int SINK = 1;
    private static final int OUT = 2;
    private static final int VALUE = 3;
    private static final int AT = 4;

    private WriterCompiler() {}

    /** Returns the writer of a stream's events. */
    static ValueWriter compile(Class<?> event) {
        JavaType type = JavaType.ofEvent(event);
        ValueWriter writer = fields(Format.of(event), type.sent(), new Recursion.Writers());
        return type.converter() == null ? writer : new ConvertingWriter(type, writer);
    }

    private static ValueWriter fields(Format format, JavaType type, Recursion.Writers known) {
        if (format.isSealed()) {
            List<JavaType> variants = type.variants();
            var writers = new ValueWriter[variants.size()];
            Arrays.setAll(writers, i -> present(format.type(i), variants.get(i), known));
            return new VariantWriter(variants.stream().map(JavaType::raw).toArray(Class<?>[]::new), writers);
        }
        RecordComponent[] components = type.raw().getRecordComponents();
        var code = new HiddenClass<>("RecordWriter", ValueWriter.class, "write", WRITE);
        int i = 0;
        while (i < components.length) {
            if (format.type(i).isNullable()) {
                code.constant(ValueWriter.class, writer(format.type(i), type.typeOf(components[i]), known));
                code.load(ByteSink.class, SINK).load(ByteBuffer.class, OUT);
                access(code, components[i++]).call(ValueWriter.class, "write", WRITE);
            } else {
                i = primitives(code, format, components, i);
            }
        }
        return code.op(Opcodes.RETURN).instantiate();
    }

    /** Writes a run of primitive fields under one check for room, and returns the index of the field after it. */
    private static int primitives(HiddenClass<?> code, Format format, RecordComponent[] components, int from) {
        int to = from;
        int size = 0;
        while (to < format.size() && !format.type(to).isNullable()) {
            size += Layout.minSize(format.type(to++));
        }
        code.load(ByteSink.class, SINK).push(size).op(Opcodes.I2L);
        code.call(ByteSink.class, "reserve", methodType(int.class, long.class)).store(int.class, AT);
        Label noRoom = code.load(int.class, AT).jumpIfNegative();
        bound(code.load(int.class, AT)).store(int.class, AT);
        int offset = 0;
        for (int i = from; i < to; i++) {
            Class<?> stored = components[i].getType() == boolean.class ? byte.class : components[i].getType();
            code.load(ByteBuffer.class, OUT).load(int.class, AT).push(offset).op(Opcodes.IADD);
            access(code, components[i]);
            code.call(ByteBuffer.class, bufferMethod("put", stored), methodType(ByteBuffer.class, int.class, stored));
            code.op(Opcodes.POP);
            offset += Layout.minSize(format.type(i));
        }
        code.land(noRoom);
        return to;
    }

    /** Shows the JIT that the index on the stack cannot overflow, which halves the checks on each field after it. */
    static HiddenClass<?> bound(HiddenClass<?> code) {
        return code.push(Layout.MAX_INDEX)
                .callStatic(Objects.class, "checkIndex", methodType(int.class, int.class, int.class));
    }

    /** Such as {@code putLong}, or plain {@code get} for a byte. */
    static String bufferMethod(String verb, Class<?> primitive) {
        String name = primitive.getName();
        return primitive == byte.class
                ? verb
                : new StringBuilder(verb)
                        .append(Character.toUpperCase(name.charAt(0)))
                        .append(name, 1, name.length())
                        .toString();
    }

    private static HiddenClass<?> access(HiddenClass<?> code, RecordComponent component) {
        MethodHandle accessor = Records.accessor(component);
        code.constant(MethodHandle.class, accessor).load(Object.class, VALUE);
        return code.call(MethodHandle.class, "invokeExact", accessor.type());
    }

    private static ValueWriter writer(Format.Type type, JavaType javaType, Recursion.Writers known) {
        if (javaType.converter() != null) {
            // A stone keeps an event by finding its blocks, which it cannot do inside a class that it does not know.
            if (javaType.hasUserConverter()
                    && Codecs.holdsBlocks(Format.builder().add("sent", type).build())) {
                throw new FormatException(javaType.raw().getName() + " is converted to a type that holds a Block;"
                        + " make the Block a component of the record itself");
            }
            return new ConvertingWriter(javaType, writer(type, javaType.element(), known));
        }
        ValueWriter writer = present(type, javaType, known);
        return Layout.hasPresenceByte(type) ? new Containers.OptionalWriter(writer) : writer;
    }

    private static ValueWriter present(Format.Type type, JavaType javaType, Recursion.Writers known) {
        ValueWriter writer = switch (type.kind()) {
            case RECORD -> known.of(type, () -> fields(type.format(), javaType, known));
            case MAP ->
                new Containers.MapWriter(
                        writer(type.key(), javaType.parts().get(0), known),
                        writer(type.element(), javaType.element(), known));
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListWriter(writer(type.element(), javaType.element(), known))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> javaType.raw().isEnum() ? new EnumWriter() : Layout.writerOf(type.kind());
        };
        return Recursion.bounded(type, writer);
    }

    private record ConvertingWriter(JavaType type, ValueWriter sent) implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            sent.write(sink, out, type.toSent(value));
        }
    }

    private static final class VariantWriter implements ValueWriter {
        private final Class<?>[] classes;
        private final ValueWriter[] writers;

        VariantWriter(Class<?>[] classes, ValueWriter[] writers) {
            this.classes = classes;
            this.writers = writers;
        }

        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            Class<?> variant = Objects.requireNonNull(value).getClass();
            int index = 0;
            while (classes[index] != variant) {
                index++;
            }
            sink.putInt(out, index);
            writers[index].write(sink, out, value);
        }
    }

    private record EnumWriter() implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            TextCodec.CODEC.write(sink, out, value == null ? null : ((Enum<?>) value).name());
        }
    }
}
