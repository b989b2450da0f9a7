package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses how a value that was sent as one type is read as another: the rules by which formats evolve. */
final class Evolution {
    private Evolution() {}

    /**
     * Returns a reader that gives the target's class, or its box, and never null for a primitive.
     *
     * @throws FormatException if no value of the one type could be read as the other
     */
    static ValueReader reader(Format.Type wire, Target target) {
        return reader(wire, target, null);
    }

    /** A primitive that is sent as null is read as {@code otherwise}, and fails its event if there is none. */
    static ValueReader reader(Format.Type wire, Target target, @Nullable Object otherwise) {
        if (target.javaType().converter() != null) {
            return new ConvertingReader(reader(wire, target.unconverted()), target);
        }
        ValueReader reader = present(wire, target);
        if (Layout.hasPresenceByte(wire)) {
            reader = new Containers.OptionalReader(reader);
        }
        return target.raw().isPrimitive() && wire.isNullable() ? new NeverNull(reader, target, otherwise) : reader;
    }

    /** Returns the reader of a stream's events. */
    static ValueReader event(Format wire, Class<?> type) {
        Format own = Format.of(type);
        JavaType javaType = JavaType.ofEvent(type);
        var target = new Target(typeOf(own), javaType, type.getSimpleName(), new Recursion.Readers());
        if (wire.size() == 0 && own.size() > 0 && !own.isSealed()) {
            throw ReaderCompiler.nothingInCommon(wire, own, target.path());
        }
        return javaType.converter() == null
                ? record(wire, target)
                : new ConvertingReader(record(wire, target.unconverted()), target);
    }

    /** Refers to a format, which unlike {@link Format.Type#recordOf} adds no level to one that is at its limits. */
    private static Format.Type typeOf(Format format) {
        Format.Builder copy = Format.builder();
        for (int i = 0; i < format.size(); i++) {
            copy.add(format.name(i), format.type(i));
        }
        Format.Type type = copy.self();
        if (format.isSealed()) {
            copy.buildSealed();
        } else {
            copy.build();
        }
        return type;
    }

    private static ValueReader record(Format wire, Target target) {
        if (wire.isSealed() && !target.javaType().isSealed()) {
            throw new FormatException("'" + target.path() + "' is sent as one of the variants " + Conversion.brief(wire)
                    + "; read it as a sealed interface, with a @Fallback record for the variants that you do not need");
        }
        ValueReader reader =
                target.javaType().isSealed() ? new Variants(target).reader(wire) : ReaderCompiler.compile(wire, target);
        return new ReaderCompiler.Guarded(reader, target.raw(), target.path());
    }

    /** Returns the reader of a value that has no presence byte before it. */
    static ValueReader present(Format.Type wire, Target target) {
        return Recursion.bounded(wire, content(wire, target));
    }

    private static ValueReader content(Format.Type wire, Target target) {
        Kind from = wire.kind();
        Kind to = target.type().kind();
        if (from == Kind.ANY) {
            return new AnyEvolution(target);
        } else if (from == Kind.LIST && to == Kind.LIST) {
            return list(wire.element(), target);
        } else if (from == Kind.MAP && to == Kind.MAP) {
            return new Containers.MapReader(
                    reader(wire.key(), target.key()),
                    reader(wire.element(), target.element()),
                    Layout.minSize(wire.key()) + Layout.minSize(wire.element()),
                    target.path());
        } else if (from == Kind.RECORD && to == Kind.RECORD) {
            return target.known()
                    .of(wire, List.of(target.javaType(), target.isVariant()), () -> record(wire.format(), target));
        } else if (from == Kind.RECORD
                && to == Kind.MAP
                && !wire.format().isSealed()
                && target.type().key().kind() == Kind.STRING) {
            return fieldsAsMap(wire.format(), target);
        } else if (from == Kind.BLOCK && to == Kind.BLOCK) {
            return BlockIndex.CODEC;
        } else if (from == Kind.STRING && target.raw().isEnum()) {
            return new EnumReader(target);
        }
        boolean same = from == to && !target.raw().isEnum();
        if (!same && !Conversion.exists(from, target)) {
            throw target.mismatch(wire);
        }
        ValueReader sent = Layout.readerOf(from);
        return same ? sent : new Conversion(sent, target);
    }

    private static ValueReader list(Format.Type element, Target target) {
        if (!element.isNullable() && element.equals(target.type().element())) {
            return new PrimitiveArray(Scalar.of(element.kind()));
        }
        ValueReader elements = reader(element, target.element());
        if (target.raw() == Set.class) {
            return new Containers.SetReader(elements, Layout.minSize(element), target.path());
        }
        return target.raw().isArray()
                ? new Containers.ArrayReader(
                        elements, Layout.minSize(element), target.raw().getComponentType())
                : new Containers.ListReader(elements, Layout.minSize(element));
    }

    /** JSON cannot tell a map from a record, so its objects arrive as records. */
    private static ValueReader fieldsAsMap(Format wire, Target target) {
        Target value = target.element();
        Function<String, @Nullable Object> keyOf = keyReader(target.key());
        // Fields of one type share a reader, or an object with many keys would compile a class for each.
        Map<Format.Type, ValueReader> byType = new LinkedHashMap<>();
        Set<@Nullable Object> keys = new LinkedHashSet<>();
        List<ValueReader> values = new ArrayList<>();
        for (int i = 0; i < wire.size(); i++) {
            Object key = keyOf.apply(wire.name(i));
            if (!keys.add(key)) {
                throw Containers.repeatedKey(target.path(), key);
            }
            values.add(byType.computeIfAbsent(wire.type(i), type -> reader(type, value)));
        }
        return new FieldsAsMap(new ArrayList<>(keys), values);
    }

    private static Function<String, @Nullable Object> keyReader(Target key) {
        if (key.javaType().converter() != null) {
            Function<String, @Nullable Object> sent = keyReader(key.unconverted());
            return name -> key.convert(sent.apply(name));
        }
        return key.raw().isEnum() ? new EnumReader(key)::named : name -> name;
    }

    private record FieldsAsMap(List<@Nullable Object> keys, List<ValueReader> values) implements ValueReader {
        @Override
        public Object read(ByteSource source, ByteBuffer in) {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                map.put(keys.get(i), values.get(i).read(source, in));
            }
            return Collections.unmodifiableMap(map);
        }
    }

    private record ConvertingReader(ValueReader sent, Target target) implements ValueReader {
        @Override
        public @Nullable Object read(ByteSource source, ByteBuffer in) {
            return target.convert(sent.read(source, in));
        }
    }

    private record NeverNull(
            ValueReader reader, Target target, @Nullable Object otherwise) implements ValueReader {
        @Override
        public Object read(ByteSource source, ByteBuffer in) {
            Object value = reader.read(source, in);
            if (value != null) {
                return value;
            } else if (otherwise == null) {
                throw target.unfit(null, Defaults.remedies(target));
            }
            return otherwise;
        }
    }
}
