package io.tidegate.internal.codec;

import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.UndeclaredThrowableException;
import java.lang.reflect.WildcardType;
import org.jspecify.annotations.Nullable;

/**
 * Reflection on record classes, done once for each codec. Handles have their reference types erased to Object, so
 * generated code names no class of the user's, which its loader might not see.
 */
public final class Records {
    private Records() {}

    static Format format(Class<?> type) {
        return Format.of(type.asSubclass(Record.class));
    }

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

    /** The class of a type that {@link Format#of} has accepted. */
    static Class<?> raw(Type type) {
        if (type instanceof ParameterizedType generic) {
            return (Class<?>) generic.getRawType();
        } else if (type instanceof GenericArrayType array) {
            return raw(array.getGenericComponentType()).arrayType();
        }
        return (Class<?>) type;
    }

    /** The type of an array's or list's elements, or of a map's values. */
    static Type element(Type type) {
        if (type instanceof ParameterizedType generic) {
            return argument(generic, generic.getActualTypeArguments().length - 1);
        }
        return type instanceof GenericArrayType array
                ? array.getGenericComponentType()
                : raw(type).getComponentType();
    }

    static Type key(Type map) {
        return argument((ParameterizedType) map, 0);
    }

    private static Type argument(ParameterizedType type, int index) {
        Type argument = type.getActualTypeArguments()[index];
        return argument instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : argument;
    }

    static Class<?> box(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }

    /** What a missing field becomes. */
    static @Nullable Object zero(Class<?> type) {
        return type.isPrimitive() ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    static RuntimeException unchecked(Throwable e) {
        if (e instanceof Error error) {
            throw error;
        }
        return e instanceof RuntimeException unchecked ? unchecked : new UndeclaredThrowableException(e);
    }
}
