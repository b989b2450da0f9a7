package io.tidegate.internal.format;

import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import io.tidegate.mapping.Fallback;
import java.lang.reflect.AnnotatedElement;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds an enum's constant by the bytes of its name, with no string made. Immutable. */
final class EnumReader implements ValueReader {
    private final Target target;
    private final byte[][] names;
    private final Object[] constants;
    private final @Nullable Object fallback;

    EnumReader(Target target) {
        this.target = target;
        Map<String, Object> byName = new HashMap<>();
        List<Object> fallbacks = new ArrayList<>();
        for (Object constant : target.raw().getEnumConstants()) {
            String own = ((Enum<?>) constant).name();
            AnnotatedElement field = declaration(target.raw(), own);
            JavaType.namesOf(own, field).forEach(name -> Components.claim(byName, name, constant, target));
            if (field.isAnnotationPresent(Fallback.class)) {
                fallbacks.add(constant);
            }
        }
        if (fallbacks.size() > 1) {
            throw new FormatException(target.raw().getSimpleName() + " has @Fallback on " + fallbacks + "; keep one");
        }
        fallback = fallbacks.isEmpty() ? null : fallbacks.get(0);
        Map<byte[], Object> sorted = new TreeMap<>(Arrays::compare);
        byName.forEach((name, constant) -> sorted.put(name.getBytes(StandardCharsets.UTF_8), constant));
        names = sorted.keySet().toArray(new byte[0][]);
        constants = sorted.values().toArray();
    }

    private static AnnotatedElement declaration(Class<?> type, String constant) {
        try {
            return type.getField(constant);
        } catch (NoSuchFieldException e) {
            throw new FormatException(type.getName() + " has no field for its constant " + constant, e);
        }
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        int length = source.getCount(in, 1);
        if (length == Layout.NULL) {
            return null;
        }
        byte[] name = TextCodec.copy(source, in, length);
        int index = indexOf(name, length);
        if (index >= 0) {
            return constants[index];
        } else if (fallback == null) {
            throw unknown(TextCodec.decode(name, length, source.scratch));
        }
        return fallback;
    }

    Object named(String name) {
        return find(name, fallback);
    }

    /** As {@link #named}, with no fallback. */
    Object declared(String name) {
        return find(name, null);
    }

    private Object find(String name, @Nullable Object otherwise) {
        byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
        int index = indexOf(bytes, bytes.length);
        Object constant = index < 0 ? otherwise : constants[index];
        if (constant == null) {
            throw unknown(name);
        }
        return constant;
    }

    private int indexOf(byte[] name, int length) {
        int low = 0;
        int high = names.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compare(names[middle], 0, names[middle].length, name, 0, length);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }

    private FormatException unknown(String name) {
        String known = Conversion.brief(Arrays.asList(target.raw().getEnumConstants()));
        return target.unfit(
                name,
                "its constants are " + known
                        + "; add this one, mark one with @Fallback, or read the field as a String");
    }
}
