package io.tidegate.stone;

import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import org.jspecify.annotations.Nullable;

/**
 * What a stone computes from an event. A stone never calls its operator from two threads at once, and each call sees
 * what the one before did. The event's blocks are lent for the call.
 *
 * @param <T> the event type
 * @param <R> the result type
 */
@FunctionalInterface
public interface Operator<T, R extends @Nullable Object> {
    /** {@return the result for one event} What this throws is reported as a {@link HandlerException}. */
    R apply(T event) throws Exception;

    /**
     * An operator that also wants each event's attributes.
     *
     * <p>Threads and ownership are as for an {@link Operator}.
     *
     * @param <T> the event type
     * @param <R> the result type
     */
    @FunctionalInterface
    interface WithAttributes<T, R extends @Nullable Object> {
        /** {@return the result for one event} */
        R apply(T event, AttrList attributes) throws Exception;
    }
}
