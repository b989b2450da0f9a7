package io.tidegate.evpath.record;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType;
import io.tidegate.evpath.layout.CType.Meaning;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.Struct;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.evpath.wire.Strings;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one record's body as C does: the struct, and then the targets of its pointers, depth first. An instance lives
 * within one call.
 */
final class BodyWriter {
    private static final int SLACK = 256;

    private final Layout layout;
    private final boolean bits;
    private final int origin;
    private ByteBuffer out;
    private int end;

    /** The body starts at {@code origin}, after zeros. For {@code bits}, see {@link Numbers#integer}. */
    BodyWriter(Layout layout, int origin, boolean bits) {
        this.layout = layout;
        this.bits = bits;
        this.origin = origin;
        this.end = origin;
        this.out = ByteBuffer.allocate(origin + SLACK).order(layout.machine.order());
    }

    ByteBuffer write(DynamicEvent event) {
        int at = append(layout.top.size, 1);
        append(0, layout.variable ? Long.BYTES : 1);
        struct(layout.top, at, event);
        return out.limit(end);
    }

    private void struct(Struct struct, int at, @Nullable Object given) {
        Map<String, @Nullable Object> values = fieldsOf(struct, given);
        // Arrays first, as they supply the lengths that were left out.
        for (boolean lengths : new boolean[] {true, false}) {
            for (Struct.Field field : struct.fields) {
                try {
                    if (lengths) {
                        supplyLength(field, values);
                    } else if (values.containsKey(field.name())) {
                        value(field.type(), at + field.offset(), values.get(field.name()), struct, values);
                    } else {
                        throw new FormatException("the event lacks it");
                    }
                } catch (FormatException e) {
                    throw String.valueOf(e.getMessage()).startsWith("field ")
                            ? e
                            : Struct.in(struct.name, field.name(), e);
                }
            }
        }
    }

    private static Map<String, @Nullable Object> fieldsOf(Struct struct, @Nullable Object given) {
        Map<String, @Nullable Object> values = new HashMap<>();
        if (!(given instanceof DynamicEvent || given instanceof Map)) {
            throw Numbers.unsuitable(given, "the fields of struct " + struct.name);
        }
        for (Struct.Field field : struct.fields) {
            if (given instanceof DynamicEvent event && event.format().indexOf(field.name()) >= 0) {
                values.put(field.name(), event.get(field.name()));
            } else if (given instanceof Map<?, ?> map && map.containsKey(field.name())) {
                values.put(field.name(), map.get(field.name()));
            }
        }
        return values;
    }

    private static void supplyLength(Struct.Field field, Map<String, @Nullable Object> values) {
        if (field.type() instanceof CType.Elements array
                && array.counts().size() == 1
                && !values.containsKey(array.counts().get(0))) {
            if (!values.containsKey(field.name())) {
                throw new FormatException("the event lacks it");
            }
            Object value = values.get(field.name());
            int length = length(run(array, value)) + (value instanceof String ? 1 : 0);
            values.put(array.counts().get(0), length / array.fixed());
        }
    }

    private void value(
            CType type, int at, @Nullable Object value, Struct struct, Map<String, @Nullable Object> siblings) {
        if (type instanceof CType.Scalar scalar) {
            scalar(scalar, at, value);
        } else if (type instanceof CType.Named named) {
            struct(layout.struct(named.name()), at, value);
        } else if (type instanceof CType.Elements array) {
            array(array, at, value, struct, siblings);
        } else if (value == null) {
            return;
        } else if (type instanceof CType.Pointer pointer) {
            value(pointer.target(), point(at, layout.sizeOf(pointer.target()), Long.BYTES), value, struct, siblings);
        } else if (value instanceof String
                || value instanceof Instant
                || value instanceof Duration
                || value instanceof UUID) {
            byte[] bytes = Strings.bytes(value.toString());
            int target = point(at, bytes.length + 1L, 1);
            out.put(target, bytes);
        } else {
            throw Numbers.unsuitable(value, "a string");
        }
    }

    private void array(
            CType.Elements array,
            int slot,
            @Nullable Object value,
            Struct struct,
            Map<String, @Nullable Object> siblings) {
        long count = array.fixed();
        for (String name : array.counts()) {
            if (!siblings.containsKey(name)) {
                throw new FormatException("the event lacks its length '" + name + "'");
            }
            long factor = Numbers.integer((CType.Scalar) struct.count(name).type(), siblings.get(name), false);
            count = factor < 0 || factor > Integer.MAX_VALUE ? factor : Math.min(count * factor, 1L << 31);
            if (count < 0 || count > Integer.MAX_VALUE) {
                throw new FormatException("its length '" + name + "' is " + factor);
            }
        }
        Object run = run(array, value);
        int length = length(run);
        if (value instanceof String ? length > count : length != count) {
            throw new FormatException("it takes " + count + " elements"
                    + (array.isDynamic() ? ", by " + String.join(" and ", array.counts()) : "") + ", but was given "
                    + length);
        } else if (count == 0) {
            return;
        }
        long size = layout.sizeOf(array.element());
        int at = array.isDynamic() ? point(slot, count * size, Long.BYTES) : slot;
        if (!(array.element() instanceof CType.Scalar scalar && copy(scalar, at, run))) {
            for (int i = 0; i < length; i++) {
                value(array.element(), at + (int) (i * size), element(run, i), struct, siblings);
            }
        }
    }

    /** Returns the elements in one array or list, however the value's dimensions are nested. */
    private static Object run(CType.Elements array, @Nullable Object value) {
        if (value == null) {
            return List.of();
        } else if (value instanceof String text && array.isText()) {
            return Strings.bytes(text);
        } else if (!isRun(value)) {
            throw Numbers.unsuitable(value, "an array");
        }
        boolean leaves = !(array.element() instanceof CType.Elements
                || (array.element() instanceof CType.Pointer pointer && pointer.target() instanceof CType.Elements));
        if (leaves && value instanceof List<?> rows && rows.stream().anyMatch(BodyWriter::isRun)) {
            List<@Nullable Object> flat = new ArrayList<>();
            for (int row = 0; row < rows.size(); row++) {
                Object elements = run(array, rows.get(row));
                if ((long) length(elements) * row != flat.size()) {
                    throw new FormatException("its rows differ in length");
                }
                IntStream.range(0, length(elements)).forEach(i -> flat.add(element(elements, i)));
            }
            return flat;
        }
        return value;
    }

    private static boolean isRun(@Nullable Object value) {
        return value instanceof List || (value != null && value.getClass().isArray());
    }

    private static int length(Object run) {
        return run instanceof List<?> list ? list.size() : Array.getLength(run);
    }

    private static @Nullable Object element(Object run, int index) {
        return run instanceof List<?> list ? list.get(index) : Array.get(run, index);
    }

    /** Copies an array in bulk, if its elements need no conversion. */
    private boolean copy(CType.Scalar type, int at, Object run) {
        boolean real = type.meaning() == Meaning.FLOAT;
        boolean signed = type.meaning() == Meaning.INTEGER;
        ByteBuffer to = out.slice(at, end - at).order(real ? layout.machine.floatOrder() : out.order());
        if (run instanceof double[] array && real && type.size() == Double.BYTES) {
            to.asDoubleBuffer().put(array);
        } else if (run instanceof float[] array && real && type.size() == Float.BYTES) {
            to.asFloatBuffer().put(array);
        } else if (run instanceof long[] array && !real && (signed || bits) && type.size() == Long.BYTES) {
            to.asLongBuffer().put(array);
        } else if (run instanceof int[] array && signed && type.size() == Integer.BYTES) {
            to.asIntBuffer().put(array);
        } else if (run instanceof short[] array && signed && type.size() == Short.BYTES) {
            to.asShortBuffer().put(array);
        } else if (run instanceof byte[] array && type.size() == 1) {
            to.put(array);
        } else {
            return false;
        }
        return true;
    }

    private void scalar(CType.Scalar type, int at, @Nullable Object value) {
        if (type.meaning() != Meaning.FLOAT) {
            put(at, type.size(), Numbers.integer(type, value, bits));
            return;
        }
        double number = Numbers.real(type, value);
        out.order(layout.machine.floatOrder());
        put(
                at,
                type.size(),
                type.size() == Float.BYTES
                        ? Float.floatToRawIntBits((float) number)
                        : Double.doubleToRawLongBits(number));
        out.order(layout.machine.order());
    }

    private void put(int at, int size, long number) {
        switch (size) {
            case 1 -> out.put(at, (byte) number);
            case 2 -> out.putShort(at, (short) number);
            case 4 -> out.putInt(at, (int) number);
            default -> out.putLong(at, number);
        }
    }

    /** Appends room for a pointer's target, and makes the pointer lead there. */
    private int point(int slot, long bytes, int alignment) {
        int target = append(bytes, alignment);
        put(slot, layout.machine.pointerSize(), target - origin);
        return target;
    }

    private int append(long bytes, int alignment) {
        int at = origin + (end - origin + alignment - 1 & -alignment);
        if (at + bytes > Frames.LIMIT) {
            throw new FormatException("the record would take over 1 GiB");
        }
        end = at + (int) bytes;
        if (end > out.capacity()) {
            int capacity = (int) Math.min(Math.max(end + SLACK, out.capacity() * 3L / 2), Frames.LIMIT);
            out = ByteBuffer.wrap(Arrays.copyOf(out.array(), capacity)).order(out.order());
        }
        return at;
    }
}
