package io.tidegate.internal.statistics;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One component of a record of {@link Figures}. Immutable.
 *
 * @param type {@code String}, {@code Long}, {@code Boolean} or a record; for a list or an optional, that of its content
 */
record Field(String name, Class<?> type, Method accessor) {
    private static final Map<Class<?>, List<Field>> KNOWN = new ConcurrentHashMap<>();

    static List<Field> of(Class<?> owner) {
        return KNOWN.computeIfAbsent(
                owner,
                unused -> Stream.of(owner.getRecordComponents())
                        .map(Field::describe)
                        .toList());
    }

    /** Makes a record of one value for each field. */
    static Object construct(Class<?> owner, List<Object> values) {
        Class<?>[] types =
                of(owner).stream().map(field -> field.accessor.getReturnType()).toArray(Class<?>[]::new);
        try {
            return owner.getDeclaredConstructor(types).newInstance(values.toArray());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot make a " + owner.getSimpleName(), e);
        }
    }

    boolean isList() {
        return accessor.getReturnType() == List.class;
    }

    boolean isOptional() {
        return accessor.getReturnType() == Optional.class;
    }

    boolean isScalar() {
        return !isList() && !type.isRecord();
    }

    /** Returns the value, or null for an optional that is empty. */
    @Nullable
    Object in(Object owner) {
        try {
            Object value = accessor.invoke(owner);
            return value instanceof Optional<?> optional ? optional.orElse(null) : value;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot read " + name, e);
        }
    }

    private static Field describe(RecordComponent component) {
        Class<?> content = component.getGenericType() instanceof ParameterizedType container
                ? (Class<?>) container.getActualTypeArguments()[0]
                : component.getType();
        Class<?> type = content == long.class
                ? Long.class
                : content == boolean.class ? Boolean.class : Figures.RECORDS.getOrDefault(content, content);
        return new Field(component.getName(), type, component.getAccessor());
    }
}
