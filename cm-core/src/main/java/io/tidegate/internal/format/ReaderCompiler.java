package io.tidegate.internal.format;

import static java.lang.invoke.MethodType.methodType;

import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * Compiles the reader of one format as one record class: it reads the fields that they share into local variables, in
 * the format's order, and calls the constructor. An instance compiles one reader, on one thread.
 */
final class ReaderCompiler {
    private static final MethodType READ = methodType(Object.class, ByteSource.class, ByteBuffer.class);
    private static final int SOURCE = 1;
    private static final int IN = 2;
    private static final int AT = 3;

    private final HiddenClass<ValueReader> code = new HiddenClass<>("RecordReader", ValueReader.class, "read", READ);
    private final Format wire;
    private final Components components;

    /** For each field that was sent, the component that it is read into, or -1. */
    private final int[] destinations;

    private ReaderCompiler(Format wire, Target target) {
        this.wire = wire;
        this.components = new Components(target);
        this.destinations = new int[wire.size()];
        Arrays.fill(destinations, -1);
        boolean shared = false;
        for (int i = 0; i < components.size(); i++) {
            int field = components.fieldOf(i, wire);
            if (field >= 0) {
                destinations[field] = i;
                shared = true;
            }
        }
        if (!shared && wire.size() > 0 && !(target.isVariant() && components.size() == 0)) {
            throw nothingInCommon(wire, target.type().format(), target.path());
        }
    }

    static ValueReader compile(Format wire, Target target) {
        return new ReaderCompiler(wire, target).compile(Records.constructor(target.raw()));
    }

    private ValueReader compile(MethodHandle constructor) {
        int next = 0;
        while (next < wire.size()) {
            int end = endOfRun(next);
            if (end > next) {
                readRun(next, end);
            } else if (componentOf(next) >= 0) {
                readField(end++);
            } else {
                while (end < wire.size() && componentOf(end) < 0) {
                    end++;
                }
                read(new Skipper(wire, next, end)).op(Opcodes.POP);
            }
            next = end;
        }
        code.constant(MethodHandle.class, constructor);
        for (int i = 0; i < components.size(); i++) {
            if (components.fieldOf(i, wire) >= 0) {
                code.load(classOf(i), local(i));
                continue;
            }
            Object value = components.absent(i, wire);
            if (value == null) {
                code.op(Opcodes.ACONST_NULL);
            } else {
                code.constant(Object.class, value).unbox(classOf(i));
            }
        }
        return code.call(MethodHandle.class, "invokeExact", constructor.type())
                .op(Opcodes.ARETURN)
                .instantiate();
    }

    static FormatException nothingInCommon(Object wire, Format target, String path) {
        return new FormatException("'" + path + "' " + Conversion.brief(target) + " has no field in common with the "
                + Conversion.brief(wire) + " that was sent; fields are matched by name, or by @Alias");
    }

    private int componentOf(int field) {
        return destinations[field];
    }

    private Class<?> classOf(int component) {
        return components.target(component).raw();
    }

    private static int local(int component) {
        return AT + 1 + 2 * component;
    }

    /** A run is of primitives that are skipped, or that reach their component with no check. */
    private int endOfRun(int from) {
        int end = from;
        while (end < wire.size() && !wire.type(end).isNullable()) {
            int component = componentOf(end);
            if (component >= 0 && !widens(primitive(end), classOf(component))) {
                break;
            }
            end++;
        }
        return end;
    }

    private Class<?> primitive(int field) {
        return Scalar.of(wire.type(field).kind()).javaType();
    }

    private static boolean widens(Class<?> from, Class<?> to) {
        String wider = switch (from.descriptorString()) {
            case "B" -> "SIJFD";
            case "S" -> "IJFD";
            case "I" -> "JD";
            case "F" -> "D";
            default -> "";
        };
        return from == to || wider.contains(to.descriptorString());
    }

    private void readRun(int from, int to) {
        int size = 0;
        for (int i = from; i < to; i++) {
            size += Layout.minSize(wire.type(i));
        }
        code.load(ByteSource.class, SOURCE).push(size);
        WriterCompiler.bound(code.call(ByteSource.class, "take", methodType(int.class, int.class)))
                .store(int.class, AT);
        int offset = 0;
        for (int i = from; i < to; i++) {
            if (componentOf(i) >= 0) {
                readPrimitive(primitive(i), offset, componentOf(i));
            }
            offset += Layout.minSize(wire.type(i));
        }
    }

    private void readPrimitive(Class<?> from, int offset, int component) {
        Class<?> stored = from == boolean.class ? byte.class : from;
        Class<?> to = classOf(component);
        code.load(ByteBuffer.class, IN).load(int.class, AT).push(offset).op(Opcodes.IADD);
        code.call(ByteBuffer.class, WriterCompiler.bufferMethod("get", stored), methodType(stored, int.class));
        if (from == boolean.class) {
            code.callStatic(ByteSource.class, "toBoolean", methodType(boolean.class, byte.class));
        } else if (from != to && to == long.class) {
            code.op(Opcodes.I2L);
        } else if (from != to && to == float.class) {
            code.op(Opcodes.I2F);
        } else if (from != to && to == double.class) {
            code.op(from == float.class ? Opcodes.F2D : Opcodes.I2D);
        }
        code.store(to, local(component));
    }

    private void readField(int field) {
        int component = componentOf(field);
        read(components.reader(component, wire.type(field)))
                .unbox(classOf(component))
                .store(classOf(component), local(component));
    }

    private HiddenClass<?> read(ValueReader reader) {
        code.constant(ValueReader.class, reader).load(ByteSource.class, SOURCE).load(ByteBuffer.class, IN);
        return code.call(ValueReader.class, "read", READ);
    }

    private record Skipper(Format format, int from, int to) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            Layout.skipFields(format, from, to, source, in);
            return null;
        }
    }

    /** Readers throw only the two exceptions that pass through here, so any other is from the record's own code. */
    record Guarded(ValueReader reader, Class<?> type, String path) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            try {
                return reader.read(source, in);
            } catch (MalformedException | FormatException e) {
                throw e;
            } catch (RuntimeException | AssertionError e) {
                throw new FormatException(
                        "cannot read '" + path + "': the constructor of " + type.getSimpleName() + " threw " + e, e);
            }
        }
    }
}
