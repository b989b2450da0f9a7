package io.tidegate.internal.filter;

import io.tidegate.internal.codec.Records;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.Map;

/** Reads one component of a record into a register, with no box. Immutable. */
final class Component {
    private static final int CHAR = -1;
    private static final int OBJECT = -2;

    private static final ClassValue<Map<String, Component>> CLASSES = new ClassValue<>() {
        @Override
        protected Map<String, Component> computeValue(Class<?> type) {
            Map<String, Component> components = new HashMap<>();
            for (RecordComponent component : type.getRecordComponents()) {
                components.put(component.getName(), new Component(component));
            }
            return components;
        }
    };

    private final int tag;
    private final MethodHandle accessor;

    private Component(RecordComponent component) {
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

    int read(Object event, Value into) {
        try {
            return switch (tag) {
                case Value.DOUBLE -> into.setDouble((double) accessor.invokeExact(event));
                case Value.INTEGER -> into.setInteger((long) accessor.invokeExact(event));
                case Value.BOOLEAN -> into.setBoolean((boolean) accessor.invokeExact(event));
                case CHAR -> into.setChar((char) accessor.invokeExact(event));
                default -> into.set((Object) accessor.invokeExact(event));
            };
        } catch (VirtualMachineError e) {
            throw e;
        } catch (Throwable e) {
            // The user wrote this accessor. Its fault surfaces when the event is encoded for a subscriber.
            return into.fail();
        }
    }
}
