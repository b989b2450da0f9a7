package io.tidegate.evpath.record;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType;
import io.tidegate.evpath.layout.CType.Meaning;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.Struct;
import io.tidegate.evpath.wire.Strings;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one record's body, and trusts none of its offsets or counts. An instance lives within one call. */
final class BodyReader {
    /** Ends a cycle of pointers. An event's own values nest no deeper. */
    private static final int DEPTH_LIMIT = 256;

    /** How often each byte may be read, beyond what any small record may ask for. */
    private static final int READS_PER_BYTE = 4;

    private static final int ALLOWANCE = 1 << 16;

    /** Each is an object in the heap, unlike the elements of an array of numbers. */
    private static final int VALUES_LIMIT = 1 << 25;

    private static final Format.Type ANY = Format.Type.of(Kind.ANY);

    private final Layout layout;
    private final ByteBuffer body;
    private final ByteBuffer floats;

    /** Pointers may share their targets, so that a few bytes could otherwise stand for a vast event. */
    private long budget;

    private int valuesRead;

    private int depth;

    /** Whether an unsigned number has been read as a negative {@code long}. */
    boolean overflowed;

    /** A struct in the body, whose fields may give an array's length. */
    private record Scope(Struct struct, int at) {}

    BodyReader(Layout layout, ByteBuffer body) {
        this.layout = layout;
        this.body = body.slice().order(layout.machine.order());
        this.floats = body.slice().order(layout.machine.floatOrder());
        this.budget = ALLOWANCE + (long) READS_PER_BYTE * body.remaining();
    }

    DynamicEvent read(Format format) {
        return (DynamicEvent) struct(layout.top, within(0, 1, layout.top.size), Format.Type.recordOf(format));
    }

    private Object struct(Struct struct, int at, Format.Type as) {
        if (++depth > DEPTH_LIMIT) {
            throw new FormatException("its pointers form a cycle, or a chain of over " + DEPTH_LIMIT + " structs");
        }
        var scope = new Scope(struct, at);
        boolean typed = as.kind() == Kind.RECORD;
        @Nullable Object[] values = new Object[struct.fields.size()];
        Map<String, @Nullable Object> untyped = new LinkedHashMap<>();
        for (int i = 0; i < values.length; i++) {
            Struct.Field field = struct.fields.get(i);
            try {
                values[i] = value(
                        field.type(), at + field.offset(), typed ? as.format().type(i) : ANY, scope);
            } catch (FormatException e) {
                throw String.valueOf(e.getMessage()).startsWith("field ") ? e : Struct.in(struct.name, field.name(), e);
            }
            if (!typed) {
                untyped.put(field.name(), values[i]);
            }
        }
        depth--;
        return typed ? DynamicEvent.of(as.format(), values) : untyped;
    }

    private @Nullable Object value(CType type, int at, Format.Type as, Scope scope) {
        spend(1);
        if (++valuesRead > VALUES_LIMIT) {
            throw new FormatException("it has over " + VALUES_LIMIT + " values outside arrays of numbers");
        }
        if (type instanceof CType.Scalar scalar) {
            return scalar(scalar, at, as.kind());
        } else if (type instanceof CType.Named named) {
            return struct(layout.struct(named.name()), at, as);
        } else if (type instanceof CType.Elements array) {
            return array(array, at, as, scope);
        }
        long target = pointer(at);
        if (target == 0) {
            return null;
        } else if (type instanceof CType.Pointer pointer) {
            // Each pointer is a level, or those of one field could take the stack between two structs.
            boolean extra = !(pointer.target() instanceof CType.Named);
            depth += extra ? 1 : 0;
            Object value = value(pointer.target(), within(target, 1, layout.sizeOf(pointer.target())), as, scope);
            depth -= extra ? 1 : 0;
            return value;
        }
        int start = within(target, 1, 1);
        int length = Strings.length(body, start, body.limit());
        within(start, length + 1L, 1);
        return text(start, length);
    }

    private String text(int at, int length) {
        spend(length);
        return Strings.read(body, at, length);
    }

    private @Nullable Object array(CType.Elements array, int slot, Format.Type as, Scope scope) {
        long count = array.fixed();
        for (String name : array.counts()) {
            Struct.Field field = scope.struct.count(name);
            long factor = integer((CType.Scalar) field.type(), scope.at + field.offset());
            if (factor < 0 || factor > Integer.MAX_VALUE) {
                throw new FormatException("its length '" + name + "' is " + factor);
            }
            count = Math.min(count * factor, 1L << 31);
        }
        long target = !array.isDynamic() ? slot : count == 0 ? 0 : pointer(slot);
        if (array.isDynamic() && target == 0 && count > 0) {
            return null;
        }
        long size = layout.sizeOf(array.element());
        int at = within(target, count, size);
        if (as.kind() == Kind.STRING) {
            int length = Strings.length(body, at, at + (int) count);
            return text(at, length);
        }
        Format.Type element = as.kind() == Kind.LIST ? as.element() : ANY;
        if (!element.isNullable()) {
            spend(count * size);
            return primitives((CType.Scalar) array.element(), at, (int) count, element.kind());
        }
        depth++;
        List<@Nullable Object> list = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            list.add(value(array.element(), at + (int) (i * size), element, scope));
        }
        depth--;
        return list;
    }

    private Object primitives(CType.Scalar type, int at, int count, Kind kind) {
        ByteBuffer from = kind == Kind.FLOAT || kind == Kind.DOUBLE ? floats : body;
        ByteBuffer run = from.slice(at, count * type.size()).order(from.order());
        switch (kind) {
            case DOUBLE -> {
                var array = new double[count];
                run.asDoubleBuffer().get(array);
                return array;
            }
            case FLOAT -> {
                var array = new float[count];
                run.asFloatBuffer().get(array);
                return array;
            }
            case BYTE -> {
                var array = new byte[count];
                run.get(array);
                return array;
            }
            case LONG -> {
                var array = new long[count];
                Arrays.setAll(array, i -> checked(type, integer(type, at + i * type.size())));
                return array;
            }
            case INT -> {
                var array = new int[count];
                Arrays.setAll(array, i -> (int) integer(type, at + i * type.size()));
                return array;
            }
            case SHORT -> {
                var array = new short[count];
                for (int i = 0; i < count; i++) {
                    array[i] = (short) integer(type, at + i * type.size());
                }
                return array;
            }
            default -> {
                Object array = kind == Kind.CHAR ? new char[count] : new boolean[count];
                for (int i = 0; i < count; i++) {
                    Array.set(array, i, scalar(type, at + i * type.size(), kind));
                }
                return array;
            }
        }
    }

    private Object scalar(CType.Scalar type, int at, Kind kind) {
        if (type.meaning() == Meaning.FLOAT) {
            return type.size() == Float.BYTES ? (Object) floats.getFloat(at) : (Object) floats.getDouble(at);
        }
        long number = integer(type, at);
        return switch (kind) {
            case BOOLEAN -> (Object) (number != 0);
            case BYTE -> (Object) (byte) number;
            case CHAR -> (Object) (char) number;
            case SHORT -> (Object) (short) number;
            case INT -> (Object) (int) number;
            case LONG -> (Object) checked(type, number);
            default ->
                number < 0 && type.meaning() == Meaning.UNSIGNED
                        ? new BigInteger(Long.toUnsignedString(number))
                        : (Object) number;
        };
    }

    private long checked(CType.Scalar type, long number) {
        overflowed |= number < 0 && type.meaning() == Meaning.UNSIGNED;
        return number;
    }

    private long integer(CType.Scalar type, int at) {
        long signed = switch (type.size()) {
            case 1 -> body.get(at);
            case 2 -> body.getShort(at);
            case 4 -> body.getInt(at);
            default -> body.getLong(at);
        };
        return type.meaning() == Meaning.INTEGER ? signed : signed & (-1L >>> (Long.SIZE - Byte.SIZE * type.size()));
    }

    private long pointer(int at) {
        return layout.machine.pointerSize() == Long.BYTES ? body.getLong(at) : Integer.toUnsignedLong(body.getInt(at));
    }

    private int within(long at, long count, long size) {
        if (at < 0 || at > body.limit() || count * size > body.limit() - at) {
            throw new FormatException(count * size + " bytes at offset " + Long.toUnsignedString(at)
                    + " lie outside the record's " + body.limit());
        }
        return (int) at;
    }

    private void spend(long bytes) {
        budget -= bytes;
        if (budget < 0) {
            throw new FormatException(
                    "its " + body.limit() + " bytes stand for far more values, as when many pointers share a target");
        }
    }
}
