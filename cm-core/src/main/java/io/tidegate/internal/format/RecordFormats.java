package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.internal.base.Extent;
import io.tidegate.internal.reflect.JavaType;
import java.lang.invoke.MethodType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/** Derives the format of a record class. An instance serves one derivation, on the thread that asked for it. */
public final class RecordFormats {
    private static final Map<Class<?>, Kind> KINDS = Map.ofEntries(
            Map.entry(Boolean.class, Kind.BOOLEAN),
            Map.entry(Byte.class, Kind.BYTE),
            Map.entry(Short.class, Kind.SHORT),
            Map.entry(Character.class, Kind.CHAR),
            Map.entry(Integer.class, Kind.INT),
            Map.entry(Long.class, Kind.LONG),
            Map.entry(Float.class, Kind.FLOAT),
            Map.entry(Double.class, Kind.DOUBLE),
            Map.entry(String.class, Kind.STRING),
            Map.entry(Instant.class, Kind.INSTANT),
            Map.entry(Duration.class, Kind.DURATION),
            Map.entry(UUID.class, Kind.UUID),
            Map.entry(BigInteger.class, Kind.BIG_INTEGER),
            Map.entry(BigDecimal.class, Kind.BIG_DECIMAL),
            Map.entry(Block.class, Kind.BLOCK));

    private static final String ALLOWED = "use a primitive or its box, String, an enum, BigDecimal, BigInteger, Instant"
            + " or another java.time type, UUID, Block, a record, a sealed interface of records, or an array, List<E>,"
            + " Set<E>, Optional<E> or Map<K, V> of those; or convert it with @Convert";

    private static final ClassValue<Format> FORMATS = new ClassValue<>() {
        @Override
        protected Format computeValue(Class<?> type) {
            return new RecordFormats().fields(JavaType.ofEvent(type), type.getSimpleName());
        }
    };

    /** The records that enclose the current field, and the finished ones that are recursive. */
    private final Map<JavaType, Format.Builder> referable = new HashMap<>();

    private int depth;

    private RecordFormats() {}

    public static Format of(Class<?> type) {
        if (type == DynamicEvent.class) {
            throw new FormatException("DynamicEvent has no one format; ask each event for its own");
        } else if (!type.isRecord()
                && !(type.isInterface() && type.isSealed())
                && type != String.class
                && type != byte[].class) {
            throw new FormatException(type.getTypeName() + " cannot be an event type; use a record, such as"
                    + " record Message(String text), a sealed interface of records, String, byte[] or DynamicEvent");
        }
        // A bare value's format is stored with the record that it is sent as, not with a class that is never unloaded.
        return FORMATS.get(
                type.isRecord() ? type : JavaType.ofEvent(type).sent().raw());
    }

    private Format.Type record(JavaType type, String path) {
        Format.Builder known = referable.get(type);
        return known != null ? known.self() : Format.Type.recordOf(fields(type, path));
    }

    private Format fields(JavaType type, String path) {
        if (++depth > Extent.MAX_DEPTH + 1) {
            throw new FormatException(
                    "field '" + path + "' nests more than " + Extent.MAX_DEPTH + " different records");
        }
        Format.Builder format = Format.builder();
        referable.put(type, format);
        if (type.isSealed()) {
            for (JavaType variant : resolved(type::variants, path)) {
                String name = variant.raw().getSimpleName();
                format.add(name, record(variant, path + "." + name));
            }
        } else {
            for (RecordComponent component : type.raw().getRecordComponents()) {
                String field = path + "." + component.getName();
                format.add(component.getName(), type(resolved(() -> type.typeOf(component), field), field));
            }
        }
        Format built = type.isSealed() ? format.buildSealed() : format.build();
        if (!FormatOutline.isRecursive(built)) {
            referable.remove(type);
        }
        depth--;
        return built;
    }

    private static <T> T resolved(Supplier<T> resolution, String path) {
        try {
            return resolution.get();
        } catch (IllegalArgumentException e) {
            throw new FormatException("field '" + path + "' " + e.getMessage(), e);
        }
    }

    private Format.Type type(JavaType declared, String path) {
        JavaType type = declared.sent();
        Class<?> raw = type.raw();
        Kind kind = raw.isEnum()
                ? Kind.STRING
                : KINDS.get(MethodType.methodType(raw).wrap().returnType());
        boolean hasParts = !type.parts().isEmpty();
        if (kind != null) {
            return raw.isPrimitive()
                    ? Format.Type.of(kind)
                    : Format.Type.of(kind).orNull();
        } else if (raw.isRecord() || type.isSealed()) {
            return record(type, path);
        } else if (hasParts && (raw.isArray() || raw == List.class || raw == Set.class)) {
            return Format.Type.listOf(type(type.element(), path + "[]"));
        } else if (hasParts && raw == Map.class) {
            return map(type(type.parts().get(0), path + "[key]"), type(type.element(), path + "[]"), path);
        }
        throw new FormatException(
                "field '" + path + "' is a " + raw.getTypeName() + ", which an event cannot hold; " + ALLOWED);
    }

    private static Format.Type map(Format.Type key, Format.Type value, String path) {
        try {
            return Format.Type.mapOf(key, value);
        } catch (FormatException e) {
            throw new FormatException("field '" + path + "': " + e.getMessage(), e);
        }
    }
}
