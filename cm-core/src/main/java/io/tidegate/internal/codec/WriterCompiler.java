package io.tidegate.internal.codec;

import static java.lang.invoke.MethodType.methodType;

import io.tidegate.Format;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
    private static final MethodType WRITE = methodType(void.class, Sink.class, ByteBuffer.class, Object.class);
    private static final int SINK = 1;
    private static final int OUT = 2;
    private static final int VALUE = 3;
    private static final int AT = 4;

    private WriterCompiler() {}

    static ValueWriter compile(Class<?> type) {
        Format format = Records.format(type);
        RecordComponent[] components = type.getRecordComponents();
        var code = new HiddenClass("RecordWriter");
        int i = 0;
        while (i < components.length) {
            if (format.type(i).isNullable()) {
                code.constant(ValueWriter.class, writer(format.type(i), components[i].getGenericType()));
                code.load(Sink.class, SINK).load(ByteBuffer.class, OUT);
                access(code, components[i++]).call(ValueWriter.class, "write", WRITE);
            } else {
                i = primitives(code, format, components, i);
            }
        }
        return code.op(HiddenClass.RETURN).instantiate(ValueWriter.class, "write", WRITE, 5, AT + 1);
    }

    /** Writes a run of primitive fields under one check for room, and returns the index of the field after it. */
    private static int primitives(HiddenClass code, Format format, RecordComponent[] components, int from) {
        int to = from;
        int size = 0;
        while (to < format.size() && !format.type(to).isNullable()) {
            size += Layout.minSize(format.type(to++));
        }
        code.load(Sink.class, SINK).push(size).op(HiddenClass.I2L);
        code.call(Sink.class, "reserve", methodType(int.class, long.class)).store(int.class, AT);
        int noRoom = code.load(int.class, AT).jumpIfNegative();
        bound(code.load(int.class, AT)).store(int.class, AT);
        int offset = 0;
        for (int i = from; i < to; i++) {
            Class<?> stored = components[i].getType() == boolean.class ? byte.class : components[i].getType();
            code.load(ByteBuffer.class, OUT).load(int.class, AT).push(offset).op(HiddenClass.IADD);
            access(code, components[i]);
            code.call(ByteBuffer.class, bufferMethod("put", stored), methodType(ByteBuffer.class, int.class, stored));
            code.op(HiddenClass.POP);
            offset += Layout.minSize(format.type(i));
        }
        code.land(noRoom);
        return to;
    }

    /** Shows the JIT that the index on the stack cannot overflow, which halves the checks on each field after it. */
    static HiddenClass bound(HiddenClass code) {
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

    private static HiddenClass access(HiddenClass code, RecordComponent component) {
        MethodHandle accessor = Records.accessor(component);
        code.constant(MethodHandle.class, accessor).load(Object.class, VALUE);
        return code.call(MethodHandle.class, "invokeExact", accessor.type());
    }

    private static ValueWriter writer(Format.Type type, Type javaType) {
        ValueWriter writer = switch (type.kind()) {
            case STRING -> Records.raw(javaType).isEnum() ? new EnumWriter() : Text.CODEC;
            case BLOCK -> BlockIndex.CODEC;
            case RECORD -> Compiled.of(Records.raw(javaType)).writer();
            case MAP ->
                new Containers.MapWriter(
                        writer(type.key(), Records.key(javaType)), writer(type.element(), Records.element(javaType)));
            case LIST ->
                type.element().isNullable()
                        ? new Containers.ListWriter(writer(type.element(), Records.element(javaType)))
                        : new PrimitiveArray(Scalar.of(type.element().kind()));
            default -> Scalar.of(type.kind());
        };
        return Layout.hasPresenceByte(type) ? new Containers.OptionalWriter(writer) : writer;
    }

    private record EnumWriter() implements ValueWriter {
        @Override
        public void write(Sink sink, ByteBuffer out, @Nullable Object value) {
            Text.CODEC.write(sink, out, value == null ? null : ((Enum<?>) value).name());
        }
    }
}
