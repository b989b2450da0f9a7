package io.tidegate.internal.base;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Copies, compares and prints a dynamic event's values, among which primitive arrays may be nested at any depth. */
public final class EventValues {
    private EventValues() {}

    /** Copies a value's arrays, and the lists and maps that lead to them. */
    public static @Nullable Object copy(@Nullable Object value) {
        if (value instanceof List<?> list) {
            List<@Nullable Object> copy = new ArrayList<>(list.size());
            for (Object element : list) {
                copy.add(copy(element));
            }
            return Collections.unmodifiableList(copy);
        } else if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> copy = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                copy.put(entry.getKey(), copy(entry.getValue()));
            }
            return Collections.unmodifiableMap(copy);
        }
        return value == null ? null : copyArray(value);
    }

    public static Object copyArray(Object array) {
        int length = Array.getLength(array);
        Object copy = Array.newInstance(array.getClass().getComponentType(), length);
        System.arraycopy(array, 0, copy, 0, length);
        return copy;
    }

    /** Boxes the elements of an array of any type. */
    public static List<@Nullable Object> elements(Object array) {
        int length = Array.getLength(array);
        List<@Nullable Object> elements = new ArrayList<>(length);
        for (int i = 0; i < length; i++) {
            elements.add(Array.get(array, i));
        }
        return elements;
    }

    public static boolean equal(@Nullable Object a, @Nullable Object b) {
        if (a instanceof List<?> left && b instanceof List<?> right) {
            boolean same = left.size() == right.size();
            for (int i = 0; same && i < left.size(); i++) {
                same = equal(left.get(i), right.get(i));
            }
            return same;
        } else if (a instanceof Map<?, ?> left && b instanceof Map<?, ?> right) {
            return left.keySet().equals(right.keySet())
                    && left.entrySet().stream().allMatch(entry -> equal(entry.getValue(), right.get(entry.getKey())));
        }
        return Objects.deepEquals(a, b);
    }

    public static int hash(@Nullable Object value) {
        int hash = 0;
        if (value instanceof List<?> list) {
            for (Object element : list) {
                hash = hash * 31 + hash(element);
            }
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                hash += Objects.hashCode(entry.getKey()) ^ hash(entry.getValue());
            }
        } else if (value != null) {
            hash = Arrays.deepHashCode(new Object[] {value});
        }
        return hash;
    }

    public static String show(@Nullable Object value) {
        if (value instanceof List<?> list) {
            var text = new StringJoiner(", ", "[", "]");
            list.forEach(element -> text.add(show(element)));
            return text.toString();
        } else if (value instanceof Map<?, ?> map) {
            var text = new StringJoiner(", ", "{", "}");
            map.forEach((key, element) -> text.add(key + "=" + show(element)));
            return text.toString();
        }
        return value != null && value.getClass().isArray() ? show(elements(value)) : String.valueOf(value);
    }
}
