package io.tidegate.stone;

import io.tidegate.TidegateException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.stream.Stream;

/** Takes records of one class apart, and builds them again. Immutable. */
final class RecordParts {
    private final Method[] accessors;
    private final Constructor<?> constructor;

    RecordParts(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        accessors = Stream.of(components).map(RecordComponent::getAccessor).toArray(Method[]::new);
        try {
            constructor = type.getDeclaredConstructor(
                    Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            Method.setAccessible(accessors, true);
        } catch (NoSuchMethodException | InaccessibleObjectException e) {
            throw new TidegateException(
                    "cannot look for blocks in " + type.getName() + "; add 'opens " + type.getPackageName()
                            + " to io.tidegate;' to its module-info.java",
                    e);
        }
    }

    Object[] read(Object event) {
        Object[] fields = new Object[accessors.length];
        try {
            for (int i = 0; i < fields.length; i++) {
                fields[i] = accessors[i].invoke(event);
            }
        } catch (ReflectiveOperationException e) {
            throw failure(e);
        }
        return fields;
    }

    Object build(Object[] fields) {
        try {
            return constructor.newInstance(fields);
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            throw failure(e);
        }
    }

    private TidegateException failure(Exception e) {
        Throwable cause = e.getCause() == null ? e : e.getCause();
        return new TidegateException("cannot reach the blocks in a " + constructor.getName() + ": " + cause, cause);
    }
}
