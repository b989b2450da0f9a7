package io.tidegate.internal.format;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.internal.base.Extent;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * Reaches private members of the API's value classes, since an exported way to share an event's arrays would let any
 * caller change it. The handles are constants, so the JIT compiles each to a plain access. Any thread may call it.
 */
public final class ApiAccess {
    private static final MethodHandle NEW_EVENT;
    private static final MethodHandle VALUES;
    private static final MethodHandle EXTENT;

    static {
        try {
            var events = MethodHandles.privateLookupIn(DynamicEvent.class, MethodHandles.lookup());
            NEW_EVENT = events.findConstructor(
                    DynamicEvent.class, MethodType.methodType(void.class, Format.class, Object[].class));
            VALUES = events.findGetter(DynamicEvent.class, "values", Object[].class);
            EXTENT = MethodHandles.privateLookupIn(Format.Type.class, MethodHandles.lookup())
                    .findGetter(Format.Type.class, "extent", Extent.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private ApiAccess() {}

    /** Makes an event that takes over values which are known to suit the format. */
    static DynamicEvent event(Format format, @Nullable Object[] values) {
        try {
            return (DynamicEvent) NEW_EVENT.invokeExact(format, values);
        } catch (Throwable e) {
            throw Records.unchecked(e);
        }
    }

    /** Returns the event's own values, which must not be changed or handed out. */
    public static @Nullable Object[] values(DynamicEvent event) {
        try {
            return (Object[]) VALUES.invokeExact(event);
        } catch (Throwable e) {
            throw Records.unchecked(e);
        }
    }

    static Extent extent(Format.Type type) {
        try {
            return (Extent) EXTENT.invokeExact(type);
        } catch (Throwable e) {
            throw Records.unchecked(e);
        }
    }
}
