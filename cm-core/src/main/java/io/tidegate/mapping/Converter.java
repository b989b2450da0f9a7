package io.tidegate.mapping;

/**
 * Converts a class to and from a type that events can hold; {@link Convert} applies it. One instance serves all
 * threads, and is never given null.
 *
 * @param <T> the class in the record
 * @param <S> the type that is sent
 */
public interface Converter<T, S> {
    /** {@return what is sent for the value} */
    S toSent(T value);

    /** {@return the value for what was sent} An exception fails that one event. */
    T fromSent(S sent);
}
