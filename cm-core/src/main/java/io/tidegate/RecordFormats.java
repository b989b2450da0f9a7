package io.tidegate;

import io.tidegate.Format.Kind;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Derives the format of a record class. An instance serves one derivation, on the thread that asked for it. */
final class RecordFormats {
    private static final Map<Class<?>, Kind> KINDS = Map.ofEntries(
            Map.entry(boolean.class, Kind.BOOLEAN),
            Map.entry(Boolean.class, Kind.BOOLEAN),
            Map.entry(byte.class, Kind.BYTE),
            Map.entry(Byte.class, Kind.BYTE),
            Map.entry(short.class, Kind.SHORT),
            Map.entry(Short.class, Kind.SHORT),
            Map.entry(char.class, Kind.CHAR),
            Map.entry(Character.class, Kind.CHAR),
            Map.entry(int.class, Kind.INT),
            Map.entry(Integer.class, Kind.INT),
            Map.entry(long.class, Kind.LONG),
            Map.entry(Long.class, Kind.LONG),
            Map.entry(float.class, Kind.FLOAT),
            Map.entry(Float.class, Kind.FLOAT),
            Map.entry(double.class, Kind.DOUBLE),
            Map.entry(Double.class, Kind.DOUBLE),
            Map.entry(String.class, Kind.STRING),
            Map.entry(Instant.class, Kind.INSTANT),
            Map.entry(Duration.class, Kind.DURATION),
            Map.entry(UUID.class, Kind.UUID),
            Map.entry(Block.class, Kind.BLOCK));

    private static final String ALLOWED = "use a primitive or its box, String, an enum, Instant, Duration, UUID, Block,"
            + " a record, or an array, List<E> or Map<K, V> of those";

    private static final ClassValue<Format> FORMATS = new ClassValue<>() {
        @Override
        protected Format computeValue(Class<?> type) {
            return new RecordFormats().record(type, type.getSimpleName());
        }
    };

    private final Set<Class<?>> enclosing = new HashSet<>();

    private RecordFormats() {}

    static Format of(Class<?> type) {
        if (!type.isRecord()) {
            throw new FormatException(type.getTypeName() + " is not a record; declare the event type as one");
        }
        return FORMATS.get(type);
    }

    private Format record(Class<?> type, String path) {
        if (!enclosing.add(type)) {
            throw new FormatException("field '" + path + "' makes " + type.getSimpleName() + " contain itself, which"
                    + " an event cannot; send the nodes as a list, and link them by index");
        }
        Format.Builder format = Format.builder();
        for (RecordComponent component : type.getRecordComponents()) {
            String name = component.getName();
            format.add(name, type(component.getGenericType(), path + "." + name));
        }
        enclosing.remove(type);
        return format.build();
    }

    private Format.Type type(Type type, String path) {
        if (type instanceof Class<?> plain) {
            Kind kind = plain.isEnum() ? Kind.STRING : KINDS.get(plain);
            if (kind != null) {
                return plain.isPrimitive()
                        ? Format.Type.of(kind)
                        : Format.Type.of(kind).orNull();
            } else if (plain.isArray()) {
                return Format.Type.listOf(type(plain.getComponentType(), path + "[]"));
            } else if (plain.isRecord()) {
                return Format.Type.recordOf(record(plain, path));
            }
        } else if (type instanceof GenericArrayType array) {
            return Format.Type.listOf(type(array.getGenericComponentType(), path + "[]"));
        } else if (type instanceof WildcardType wildcard) {
            return type(wildcard.getUpperBounds()[0], path);
        } else if (type instanceof ParameterizedType generic) {
            Type[] arguments = generic.getActualTypeArguments();
            if (generic.getRawType().equals(List.class)) {
                return Format.Type.listOf(type(arguments[0], path + "[]"));
            } else if (generic.getRawType().equals(Map.class)) {
                return map(type(arguments[0], path + "[key]"), type(arguments[1], path + "[]"), path);
            }
        }
        throw new FormatException(
                "field '" + path + "' is a " + type.getTypeName() + ", which an event cannot hold; " + ALLOWED);
    }

    private static Format.Type map(Format.Type key, Format.Type value, String path) {
        try {
            return Format.Type.mapOf(key, value);
        } catch (FormatException e) {
            throw new FormatException("field '" + path + "': " + e.getMessage(), e);
        }
    }
}
