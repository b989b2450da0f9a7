package io.tidegate.internal.codec;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses how a value that was sent as one type is read as another: the rules by which formats evolve. */
final class Bridge {
    private Bridge() {}

    /**
     * Returns a reader that gives the target's class, or its box, and never null for a primitive.
     *
     * @throws FormatException if no value of the one type could be read as the other
     */
    static ValueReader reader(Format.Type wire, Target target) {
        ValueReader reader = present(wire, target);
        if (Layout.hasPresenceByte(wire)) {
            reader = new Containers.OptionalReader(reader);
        }
        Object zero = Records.zero(target.raw());
        return zero != null && wire.isNullable() ? new OrZero(reader, zero) : reader;
    }

    private static ValueReader present(Format.Type wire, Target target) {
        Kind from = wire.kind();
        Kind to = target.type().kind();
        if (from == Kind.ANY) {
            return new AnyBridge(target);
        } else if (from == Kind.LIST && to == Kind.LIST) {
            return list(wire.element(), target);
        } else if (from == Kind.MAP && to == Kind.MAP) {
            return new Containers.MapReader(
                    reader(wire.key(), target.key()),
                    reader(wire.element(), target.element()),
                    Layout.minSize(wire.key()) + Layout.minSize(wire.element()),
                    target.path());
        } else if (from == Kind.RECORD && to == Kind.RECORD) {
            return ReaderCompiler.compile(wire.format(), target.raw(), target.path());
        } else if (from == Kind.RECORD && to == Kind.MAP && target.type().key().kind() == Kind.STRING) {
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
        ValueReader sent = from == Kind.STRING ? Text.CODEC : Scalar.of(from);
        return same ? sent : new Conversion(sent, target);
    }

    private static ValueReader list(Format.Type element, Target target) {
        if (!element.isNullable() && element.equals(target.type().element())) {
            return new PrimitiveArray(Scalar.of(element.kind()));
        }
        ValueReader elements = reader(element, target.element());
        return target.raw().isArray()
                ? new Containers.ArrayReader(
                        elements, Layout.minSize(element), target.raw().getComponentType())
                : new Containers.ListReader(elements, Layout.minSize(element));
    }

    /** JSON cannot tell a map from a record, so its objects arrive as records. */
    private static ValueReader fieldsAsMap(Format wire, Target target) {
        Target value = target.element();
        EnumReader constants = target.key().raw().isEnum() ? new EnumReader(target.key()) : null;
        // Fields of one type share a reader, or an object with many keys would compile a class for each.
        Map<Format.Type, ValueReader> byType = new LinkedHashMap<>();
        List<Object> keys = new ArrayList<>();
        List<ValueReader> values = new ArrayList<>();
        for (int i = 0; i < wire.size(); i++) {
            keys.add(constants == null ? wire.name(i) : constants.named(wire.name(i)));
            values.add(byType.computeIfAbsent(wire.type(i), type -> reader(type, value)));
        }
        return new FieldsAsMap(keys, values);
    }

    private record FieldsAsMap(List<Object> keys, List<ValueReader> values) implements ValueReader {
        @Override
        public Object read(Source source, ByteBuffer in) {
            Map<Object, @Nullable Object> map = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                map.put(keys.get(i), values.get(i).read(source, in));
            }
            return Collections.unmodifiableMap(map);
        }
    }

    private record OrZero(ValueReader reader, Object zero) implements ValueReader {
        @Override
        public Object read(Source source, ByteBuffer in) {
            Object value = reader.read(source, in);
            return value == null ? zero : value;
        }
    }
}
