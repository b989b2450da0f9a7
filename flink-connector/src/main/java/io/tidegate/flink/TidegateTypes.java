package io.tidegate.flink;

import io.tidegate.DynamicEvent;
import io.tidegate.EventCodec;
import io.tidegate.FormatException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * Flink types for events. They are serialized as Tidegate sends them, with no Kryo, and state that holds them evolves as
 * events do. The source declares its own; give one to {@code returns} after a function that makes events.
 */
public final class TidegateTypes {
    private TidegateTypes() {}

    /**
     * {@return the type of a record, a sealed interface of records, String, byte[] or {@link DynamicEvent}}
     *
     * @throws FormatException if the class cannot be an event, or can hold a block
     */
    public static <T> TypeInformation<T> of(Class<T> type) {
        if (type == String.class || type == byte[].class) {
            return TypeInformation.of(type);
        }
        EventCodec.of(type); // so that a class is refused before its job is submitted
        return new EventTypeInformation<>(type);
    }
}
