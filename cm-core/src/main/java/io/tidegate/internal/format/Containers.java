package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The layouts of values that hold others: a presence byte and then the value, or a count and then the parts. */
final class Containers {
    /** Nested lists could each claim all the bytes that remain, so a count alone reserves no more than this. */
    private static final int MAX_INITIAL_CAPACITY = 1024;

    /** A hash table searches keys with one hash and no order one by one, so many of them would take quadratic time. */
    private static final int MAX_KEYS_PER_HASH = 1024;

    private Containers() {}

    record OptionalWriter(ValueWriter present) implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            sink.putByte(out, value == null ? 0 : 1);
            if (value != null) {
                present.write(sink, out, value);
            }
        }
    }

    record OptionalReader(ValueReader present) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            return source.getBoolean(in) ? present.read(source, in) : null;
        }
    }

    /** Writes a list, a set, or an array of references. */
    record ListWriter(ValueWriter elements) implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            int at = sink.reserve(Integer.BYTES);
            int count = 0;
            if (value == null) {
                count = Layout.NULL;
            } else if (value instanceof Object[] array) {
                while (count < array.length) {
                    elements.write(sink, out, array[count++]);
                }
            } else if (value instanceof RandomAccess && value instanceof List<?> list) {
                while (count < list.size()) {
                    elements.write(sink, out, list.get(count++));
                }
            } else {
                for (Object element : (Collection<?>) value) {
                    elements.write(sink, out, element);
                    count++;
                }
            }
            if (at >= 0) {
                out.putInt(at, count);
            }
        }
    }

    record ListReader(ValueReader elements, int minSize) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            int count = source.getCount(in, minSize);
            if (count == Layout.NULL) {
                return null;
            }
            List<@Nullable Object> list = new ArrayList<>(Math.min(count, MAX_INITIAL_CAPACITY));
            for (int i = 0; i < count; i++) {
                list.add(elements.read(source, in));
            }
            return Collections.unmodifiableList(list);
        }
    }

    /** Keeps the order of arrival, and the first of equal elements. */
    record SetReader(ValueReader elements, int minSize, String path) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            int count = source.getCount(in, minSize);
            if (count == Layout.NULL) {
                return null;
            }
            Set<@Nullable Object> set = new LinkedHashSet<>();
            Map<Integer, Integer> hashes = null;
            for (int i = 0; i < count; i++) {
                Object element = elements.read(source, in);
                if (set.add(element)) {
                    hashes = counted(hashes, element, count, path);
                }
            }
            return Collections.unmodifiableSet(set);
        }
    }

    /** Adds one of {@code count} keys to the tally of hash codes, which is made when it is first needed. */
    private static @Nullable Map<Integer, Integer> counted(
            @Nullable Map<Integer, Integer> hashes, @Nullable Object key, int count, String path) {
        if (count <= MAX_KEYS_PER_HASH || key == null || key instanceof Comparable) {
            return hashes;
        }
        Map<Integer, Integer> tally = hashes == null ? new HashMap<>() : hashes;
        if (tally.merge(key.hashCode(), 1, Integer::sum) > MAX_KEYS_PER_HASH) {
            throw new FormatException("field '" + path + "' has over " + MAX_KEYS_PER_HASH
                    + " keys with one hash code; use text or numbers as keys, or a list of pairs");
        }
        return tally;
    }

    /** Returns the values, which are boxes of a primitive type, as an array of that type. */
    static Object unbox(Format.Type element, List<?> values) {
        Object array = Array.newInstance(Scalar.of(element.kind()).javaType(), values.size());
        for (int i = 0; i < values.size(); i++) {
            ArrayReader.store(array, i, values.get(i));
        }
        return array;
    }

    record ArrayReader(ValueReader elements, int minSize, Class<?> component) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            int count = source.getCount(in, minSize);
            if (count == Layout.NULL) {
                return null;
            }
            Object array = Array.newInstance(component, count);
            for (int i = 0; i < count; i++) {
                store(array, i, elements.read(source, in));
            }
            return array;
        }

        /** Array.set is a native call, so the common kinds of array are stored to directly. */
        private static void store(Object array, int index, @Nullable Object value) {
            if (value == null) {
                return;
            }
            if (array instanceof Object[] objects) {
                objects[index] = value;
            } else if (array instanceof double[] doubles) {
                doubles[index] = (Double) value;
            } else if (array instanceof long[] longs) {
                longs[index] = (Long) value;
            } else if (array instanceof float[] floats) {
                floats[index] = (Float) value;
            } else if (array instanceof int[] ints) {
                ints[index] = (Integer) value;
            } else if (array instanceof boolean[] flags) {
                flags[index] = (Boolean) value;
            } else {
                Array.set(array, index, value);
            }
        }
    }

    record MapWriter(ValueWriter keys, ValueWriter values) implements ValueWriter {
        @Override
        public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
            int at = sink.reserve(Integer.BYTES);
            int count = value == null ? Layout.NULL : sink.borrowEntries().write((Map<?, ?>) value, out, keys, values);
            if (at >= 0) {
                out.putInt(at, count);
            }
        }
    }

    static FormatException repeatedKey(String path, @Nullable Object key) {
        return new FormatException("field '" + path + "' has two keys that both read as " + Conversion.brief(key)
                + "; use the publisher's key type");
    }

    record MapReader(ValueReader keys, ValueReader values, int minSize, String path) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            int count = source.getCount(in, minSize);
            if (count == Layout.NULL) {
                return null;
            }
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            Map<Integer, Integer> hashes = null;
            for (int i = 0; i < count; i++) {
                Object key = keys.read(source, in);
                hashes = counted(hashes, key, count, path);
                map.put(key, values.read(source, in));
                if (map.size() == i) {
                    throw repeatedKey(path, key);
                }
            }
            return Collections.unmodifiableMap(map);
        }
    }
}
