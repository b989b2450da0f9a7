package io.tidegate.internal.format;

import io.tidegate.FormatException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.UndeclaredThrowableException;

/**
 * Reflection on record classes, done once for each codec. Handles have their reference types erased to Object, so
 * generated code names no class of the user's, which its loader might not see.
 */
public final class Records {
    private Records() {}

    /** Returns a handle that takes the record as an Object. */
    public static MethodHandle accessor(RecordComponent component) {
        Method method = component.getAccessor();
        open(method, component.getDeclaringRecord());
        try {
            MethodHandle handle = MethodHandles.lookup().unreflect(method);
            return handle.asType(handle.type().erase());
        } catch (IllegalAccessException e) {
            throw new FormatException("cannot call " + method, e);
        }
    }

    static MethodHandle constructor(Class<?> type) {
        RecordComponent[] components = type.getRecordComponents();
        Class<?>[] parameters = new Class<?>[components.length];
        for (int i = 0; i < parameters.length; i++) {
            parameters[i] = components[i].getType();
        }
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(parameters);
            open(constructor, type);
            MethodHandle handle = MethodHandles.lookup().unreflectConstructor(constructor);
            return handle.asFixedArity().asType(handle.type().erase());
        } catch (ReflectiveOperationException e) {
            throw new FormatException("cannot call the constructor of " + type.getName(), e);
        } catch (IllegalArgumentException e) {
            throw new FormatException(type.getName() + " has too many components; move some to a nested record", e);
        }
    }

    private static void open(AccessibleObject member, Class<?> type) {
        if (!member.trySetAccessible()) {
            Module self = Records.class.getModule();
            throw new FormatException("cannot reach the record " + type.getName() + "; add this line to the"
                    + " module-info.java of " + type.getModule().getName() + ": opens " + type.getPackageName()
                    + (self.isNamed() ? " to " + self.getName() : "") + ";");
        }
    }

    static RuntimeException unchecked(Throwable e) {
        if (e instanceof Error error) {
            throw error;
        }
        return e instanceof RuntimeException unchecked ? unchecked : new UndeclaredThrowableException(e);
    }
}
