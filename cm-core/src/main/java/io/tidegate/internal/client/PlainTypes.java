package io.tidegate.internal.client;

import io.tidegate.internal.reflect.JavaType;
import java.util.Map;
import java.util.stream.Stream;

/** Tells the event types whose encoding runs no code of the program's but record accessors. Any thread may call it. */
final class PlainTypes {
    private PlainTypes() {}

    /** Returns whether a type has no collection, converter, block or variant at any depth. */
    static boolean isPlain(Class<?> event) {
        return isPlain(JavaType.ofEvent(event), 0);
    }

    private static boolean isPlain(JavaType type, int depth) {
        Class<?> raw = type.raw();
        if (type.hasUserConverter() || depth > 8) {
            return false;
        } else if (type.converter() != null || raw.isArray()) {
            return isPlain(type.element(), depth);
        } else if (raw.isRecord()) {
            return Stream.of(raw.getRecordComponents()).allMatch(part -> isPlain(type.typeOf(part), depth + 1));
        }
        boolean container =
                raw.isInterface() || Iterable.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw);
        return raw.isEnum() || (raw.getClassLoader() == null && raw != Object.class && !container);
    }
}
