package io.tidegate.internal.filter;

import io.tidegate.internal.format.Records;
import io.tidegate.internal.reflect.JavaType;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads one component of a record, or one variant of a sealed interface, into a register, with no box. Immutable. */
final class Component {
    private static final int CHAR = -1;
    private static final int OBJECT = -2;

    private static final ClassValue<Map<String, Component>> CLASSES = new ClassValue<>() {
        @Override
        protected Map<String, Component> computeValue(Class<?> type) {
            return of(JavaType.ofEvent(type));
        }
    };

    private final int tag;
    private final MethodHandle accessor;
    private final Views.@Nullable View view;

    private Component(Views.View view) {
        this.tag = OBJECT;
        this.accessor = MethodHandles.identity(Object.class);
        this.view = view;
    }

    private Component(RecordComponent component, JavaType resolved) {
        view = Views.of(resolved);
        Class<?> type = component.getType();
        if (type == float.class || type == double.class) {
            tag = Value.DOUBLE;
            type = double.class;
        } else if (type == boolean.class || type == char.class) {
            tag = type == char.class ? CHAR : Value.BOOLEAN;
        } else {
            tag = type.isPrimitive() ? Value.INTEGER : OBJECT;
            type = type.isPrimitive() ? long.class : Object.class;
        }
        accessor = Records.accessor(component).asType(MethodType.methodType(type, Object.class));
    }

    static Map<String, Component> of(Class<?> type) {
        return CLASSES.get(type);
    }

    static Map<String, Component> of(JavaType type) {
        Map<String, Component> components = new HashMap<>();
        if (type.converter() != null) {
            components.put("value", new Component(bare -> bare));
        } else if (type.isSealed()) {
            for (JavaType variant : type.variants()) {
                Class<?> raw = variant.raw();
                Views.View view = Views.of(variant);
                components.put(
                        raw.getSimpleName(),
                        new Component(value -> raw.isInstance(value) ? Views.apply(view, value) : null));
            }
        } else {
            for (RecordComponent component : type.raw().getRecordComponents()) {
                components.put(component.getName(), new Component(component, type.typeOf(component)));
            }
        }
        return components;
    }

    int read(Object event, Value into) {
        try {
            return switch (tag) {
                case Value.DOUBLE -> into.setDouble((double) accessor.invokeExact(event));
                case Value.INTEGER -> into.setInteger((long) accessor.invokeExact(event));
                case Value.BOOLEAN -> into.setBoolean((boolean) accessor.invokeExact(event));
                case CHAR -> into.setChar((char) accessor.invokeExact(event));
                default -> into.set(Views.apply(view, (Object) accessor.invokeExact(event)));
            };
        } catch (VirtualMachineError e) {
            throw e;
        } catch (Throwable e) {
            // The user wrote this accessor or converter. Its fault surfaces when the event is encoded for a subscriber.
            return into.fail();
        }
    }
}
