package io.tidegate.internal.reflect;

import io.tidegate.mapping.Converter;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;

/** The one instance of a converter that {@code @Convert} names, and the two types that it declares. */
record UserConverter(Converter<?, ?> instance, Class<?> type, Type sent) {
    private static final ClassValue<UserConverter> CLASSES = new ClassValue<>() {
        @Override
        protected UserConverter computeValue(Class<?> converter) {
            for (Type parent : converter.getGenericInterfaces()) {
                Type[] types = JavaType.arguments(parent);
                if (JavaType.rawClass(parent) == Converter.class
                        && types.length == 2
                        && (types[0] instanceof Class || types[0] instanceof ParameterizedType)) {
                    return new UserConverter(create(converter), JavaType.rawClass(types[0]), types[1]);
                }
            }
            throw new IllegalArgumentException("has the converter " + converter.getName()
                    + ", which must itself name both types, as in: implements Converter<URI, String>");
        }
    };

    static UserConverter of(Class<?> converter) {
        return CLASSES.get(converter);
    }

    private static Converter<?, ?> create(Class<?> converter) {
        try {
            Constructor<?> constructor = converter.getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Converter<?, ?>) constructor.newInstance();
        } catch (ReflectiveOperationException | RuntimeException e) {
            throw new IllegalArgumentException(
                    "has the converter " + converter.getName() + ", which needs a constructor that takes nothing, in a"
                            + " package that is open to io.tidegate: " + (e.getCause() == null ? e : e.getCause()),
                    e);
        }
    }
}
