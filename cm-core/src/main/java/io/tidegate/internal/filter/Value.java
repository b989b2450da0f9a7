package io.tidegate.internal.filter;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.attr.AttrList;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A register that holds any value of the language without a box. An error is a value too, so it costs no exception.
 * The thread that runs its program owns it. Each setter returns the new tag.
 */
class Value {
    // Tags are not an enum, because storing a reference runs the collector's write barrier.
    static final int ERROR = 0;
    static final int NULL = 1;
    static final int BOOLEAN = 2;
    static final int INTEGER = 3;
    static final int DOUBLE = 4;
    static final int BIG = 5;
    static final int STRING = 6;
    static final int INSTANT = 7;
    static final int DURATION = 8;
    static final int LIST = 9;
    static final int MAP = 10;
    static final int RECORD = 11;
    static final int BLOCK = 12;

    /** Filled on demand. A race only makes an equal string twice. */
    private static final @Nullable String[] CHARS = new String[Character.MAX_VALUE + 1];

    /** A literal with more digits than a double holds. It is that double to all but a big number. */
    record LongFraction(double rounded, BigDecimal digits) {}

    int tag;

    /** An integer, or a boolean as 0 or 1. */
    long integer;

    double fraction;

    /** The value, for tags from BIG on. */
    @Nullable
    Object object;

    /** All the digits of a {@link LongFraction}, in its constant and in copies of that. */
    @Nullable
    BigDecimal digits;

    final int fail() {
        tag = ERROR;
        return ERROR;
    }

    final int setBoolean(boolean value) {
        integer = value ? 1 : 0;
        tag = BOOLEAN;
        return BOOLEAN;
    }

    final int setInteger(long value) {
        integer = value;
        tag = INTEGER;
        return INTEGER;
    }

    final int setDouble(double value) {
        fraction = value;
        tag = DOUBLE;
        return DOUBLE;
    }

    final int setChar(char value) {
        String text = CHARS[value];
        if (text == null) {
            text = String.valueOf(value);
            CHARS[value] = text;
        }
        return setObject(STRING, text);
    }

    final int setObject(int newTag, @Nullable Object value) {
        object = value;
        tag = newTag;
        return newTag;
    }

    final int copy(Value other) {
        integer = other.integer;
        fraction = other.fraction;
        digits = other.digits;
        return setObject(other.tag, other.object);
    }

    final int setOrFail(@Nullable Object value) {
        return value == null ? fail() : set(value);
    }

    /** Takes anything that an event or its attributes can hold. */
    final int set(@Nullable Object value) {
        if (value instanceof String) {
            return setObject(STRING, value);
        } else if (value instanceof Double || value instanceof Float) {
            return setDouble(((Number) value).doubleValue());
        } else if (value instanceof Long
                || value instanceof Integer
                || value instanceof Short
                || value instanceof Byte) {
            return setInteger(((Number) value).longValue());
        } else if (value instanceof Boolean flag) {
            return setBoolean(flag);
        }
        return value == null ? setObject(NULL, null) : setOther(value);
    }

    private int setOther(Object value) {
        if (value instanceof Enum<?> constant) {
            return setObject(STRING, constant.name());
        } else if (value instanceof LongFraction literal) {
            digits = literal.digits();
            return setDouble(literal.rounded());
        } else if (value instanceof Record || value instanceof DynamicEvent) {
            return setObject(RECORD, value);
        } else if (value instanceof Instant) {
            return setObject(INSTANT, value);
        } else if (value instanceof Duration) {
            return setObject(DURATION, value);
        } else if (value instanceof Character c) {
            return setChar(c);
        } else if (value instanceof UUID) {
            return setObject(STRING, value.toString());
        } else if (value instanceof BigInteger big) {
            return big.bitLength() < Long.SIZE ? setInteger(big.longValue()) : setObject(BIG, big);
        } else if (value instanceof BigDecimal) {
            return setObject(BIG, value);
        } else if (value instanceof AttrList || value instanceof Map) {
            return setObject(MAP, value);
        }
        return setObject(value instanceof Block ? BLOCK : LIST, value);
    }

    final boolean isNumber() {
        return tag >= INTEGER && tag <= BIG;
    }

    final boolean isDecimal() {
        return tag == BIG && object instanceof BigDecimal;
    }

    final Object object() {
        return Objects.requireNonNull(object);
    }

    final String string() {
        return (String) object();
    }

    /** The length of a list, which is a List or an array. */
    final int length() {
        return object instanceof List<?> list ? list.size() : Array.getLength(object());
    }

    /** Takes the element of a list, at an index that is in range. */
    final int setElement(Value list, int index) {
        Object items = list.object();
        digits = null;
        if (items instanceof Value[] values) {
            return copy(values[index]);
        } else if (items instanceof Object[] objects) {
            return set(objects[index]);
        } else if (items instanceof double[] doubles) {
            return setDouble(doubles[index]);
        } else if (items instanceof float[] floats) {
            return setDouble(floats[index]);
        } else if (items instanceof long[] longs) {
            return setInteger(longs[index]);
        } else if (items instanceof int[] ints) {
            return setInteger(ints[index]);
        } else if (items instanceof short[] shorts) {
            return setInteger(shorts[index]);
        } else if (items instanceof byte[] bytes) {
            return setInteger(bytes[index]);
        } else if (items instanceof char[] chars) {
            return setChar(chars[index]);
        } else if (items instanceof boolean[] flags) {
            return setBoolean(flags[index]);
        }
        return set(((List<?>) items).get(index));
    }
}
