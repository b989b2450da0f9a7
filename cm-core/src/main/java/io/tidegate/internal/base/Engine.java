package io.tidegate.internal.base;

import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * What the API's static methods and value classes delegate to. It is found as a service, and the API's types are its
 * parameters, so that dependencies run one way: from the engine to the API. Any thread may call it.
 *
 * @param <M> {@code ConnectionManager}
 * @param <F> {@code Format}
 * @param <T> {@code Format.Type}
 * @param <E> {@code DynamicEvent}
 */
public interface Engine<M, F, T, E> {
    M open(AttrList settings);

    F formatOf(Class<?> type);

    /** Spells out a format or a type in words. Two are equal when their words are, even if they are recursive. */
    List<String> outline(Object formatOrType);

    /** Checks a caller's value against its field's type, and returns it in the form that an event holds. */
    @Nullable
    Object adopt(T type, @Nullable Object value, String field);

    byte[] toBytes(F format);

    F formatFrom(byte[] bytes);

    /** Returns an {@code EventCodec} of the class. */
    Object codecOf(Class<?> type);

    E fromJson(String json);

    E fromJson(byte[] utf8, int offset, int length);

    String toJson(E event);

    void writeJson(E event, OutputStream out) throws IOException;

    @SuppressWarnings("unchecked") // the one provider has the arguments that are listed above
    static <M, F, T, E> Engine<M, F, T, E> find() {
        return ServiceLoader.load(Engine.class, Engine.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "cm-core's META-INF/services files are missing; if jars are merged, merge those too"));
    }
}
