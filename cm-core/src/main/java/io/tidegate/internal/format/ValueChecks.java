package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.base.EventValues;
import io.tidegate.internal.reflect.StandardConverters;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Checks a caller's values against their types, and copies them into the one form that a dynamic event holds. */
public final class ValueChecks {

    private ValueChecks() {}

    public static @Nullable Object adopt(Format.Type type, @Nullable Object value, String path) {
        if (value == null && type.isNullable()) {
            return null;
        }
        Object adopted = value == null ? null : convert(type, value, path);
        if (adopted != null) {
            return adopted;
        }
        Object sent = StandardConverters.toSent(value);
        if (sent == null && type.isNullable()) {
            return null;
        }
        adopted = sent == null ? null : convert(type, sent, path);
        if (adopted == null) {
            throw unsuitable(path, type.toString(), value);
        }
        return adopted;
    }

    /** Returns null if the value does not suit the type. */
    private static @Nullable Object convert(Format.Type type, Object value, String path) {
        return switch (type.kind()) {
            case BOOLEAN -> only(Boolean.class, value);
            case BYTE -> only(Byte.class, value);
            case SHORT -> value instanceof Byte small ? Short.valueOf(small.shortValue()) : only(Short.class, value);
            case CHAR -> only(Character.class, value);
            case INT -> isInt(value) ? Integer.valueOf(((Number) value).intValue()) : null;
            case LONG -> isInt(value) ? Long.valueOf(((Number) value).longValue()) : only(Long.class, value);
            case FLOAT -> only(Float.class, value);
            case DOUBLE ->
                isInt(value) || value instanceof Float
                        ? Double.valueOf(((Number) value).doubleValue())
                        : only(Double.class, value);
            case STRING -> value instanceof Enum<?> constant ? constant.name() : only(String.class, value);
            case INSTANT -> only(Instant.class, value);
            case DURATION -> only(Duration.class, value);
            case UUID -> only(UUID.class, value);
            case BLOCK -> only(Block.class, value);
            case LIST -> list(type.element(), value, path + "[]");
            case MAP -> value instanceof Map<?, ?> map ? map(type, map, path) : null;
            case RECORD -> value instanceof DynamicEvent event && event.format().equals(type.format()) ? value : null;
            case ANY -> any(value, path, 0);
            case BIG_INTEGER -> bigInteger(value, path);
            case BIG_DECIMAL -> {
                BigInteger whole = bigInteger(value, path);
                yield value instanceof BigDecimal ? any(value, path, 0) : whole == null ? null : new BigDecimal(whole);
            }
        };
    }

    private static @Nullable BigInteger bigInteger(Object value, String path) {
        if (isInt(value) || value instanceof Long) {
            return BigInteger.valueOf(((Number) value).longValue());
        }
        return value instanceof BigInteger ? (BigInteger) any(value, path, 0) : null;
    }

    private static @Nullable Object only(Class<?> type, Object value) {
        return type.isInstance(value) ? value : null;
    }

    private static boolean isInt(Object value) {
        return value instanceof Integer || value instanceof Short || value instanceof Byte;
    }

    private static @Nullable Object list(Format.Type element, Object value, String path) {
        Class<?> primitive =
                element.isNullable() ? null : Scalar.of(element.kind()).javaType();
        if (primitive != null && value.getClass().getComponentType() == primitive) {
            return EventValues.copyArray(value);
        }
        if (!((value.getClass().isArray() ? EventValues.elements(value) : value) instanceof Collection<?> given)) {
            return null;
        }
        List<@Nullable Object> copy = new ArrayList<>(given.size());
        for (Object each : given) {
            copy.add(adopt(element, each, path));
        }
        return primitive == null ? Collections.unmodifiableList(copy) : Containers.unbox(element, copy);
    }

    private static Object map(Format.Type type, Map<?, ?> map, String path) {
        Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = adopt(type.key(), entry.getKey(), path + "[key]");
            if (copy.containsKey(key)) {
                throw new FormatException("field '" + path + "' has the key " + key + " twice");
            }
            copy.put(key, adopt(type.element(), entry.getValue(), path + "[]"));
        }
        return Collections.unmodifiableMap(copy);
    }

    /** Copies a value as an {@code any}, in which a nested event is a map and every array is a list. */
    static @Nullable Object any(@Nullable Object value, String path, int depth) {
        if (value == null
                || value instanceof String
                || value instanceof Long
                || value instanceof Double
                || value instanceof Boolean) {
            return value;
        } else if (isInt(value)) {
            return ((Number) value).longValue();
        } else if (value instanceof Float number) {
            return number.doubleValue();
        } else if (value instanceof BigInteger || value instanceof BigDecimal) {
            BigInteger digits = value instanceof BigDecimal decimal ? decimal.unscaledValue() : (BigInteger) value;
            if (digits.bitLength() / Byte.SIZE >= BigNumber.MAX_BYTES) {
                throw new FormatException(
                        "field '" + path + "' has a number of over " + BigNumber.MAX_BYTES + " bytes");
            }
            return value;
        } else if (depth == Layout.MAX_DEPTH) {
            throw new FormatException("field '" + path + "' nests more than " + Layout.MAX_DEPTH + " levels deep");
        } else if ((value.getClass().isArray() ? EventValues.elements(value) : value) instanceof Collection<?> list) {
            List<@Nullable Object> copy = new ArrayList<>(list.size());
            for (Object element : list) {
                copy.add(any(element, path, depth + 1));
            }
            return Collections.unmodifiableList(copy);
        }
        return anyObject(value, path, depth + 1);
    }

    private static Object anyObject(Object value, String path, int depth) {
        Map<String, @Nullable Object> copy = new LinkedHashMap<>();
        if (value instanceof DynamicEvent event) {
            @Nullable Object[] values = ApiAccess.values(event);
            for (int i = 0; i < values.length; i++) {
                if (values[i] != null || !event.format().isSealed()) {
                    copy.put(event.format().name(i), any(values[i], path, depth));
                }
            }
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                if (!(entry.getKey() instanceof String key)) {
                    throw unsuitable(path + "[key]", "string", entry.getKey());
                }
                copy.put(key, any(entry.getValue(), path, depth));
            }
        } else {
            throw unsuitable(path, "any JSON value", value);
        }
        return Collections.unmodifiableMap(copy);
    }

    private static FormatException unsuitable(String path, String wanted, @Nullable Object value) {
        String given = value instanceof DynamicEvent event
                ? event.format().toString()
                : value == null ? "null" : "a " + value.getClass().getTypeName();
        return new FormatException("field '" + path + "' takes " + wanted + ", but was given " + given);
    }
}
