package io.tidegate.internal.statistics;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.wire.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Statistics as they travel: a tree laid out as flat attribute lists, each before its parts, so that every one fits a
 * frame. A row's {@code part} names the field of its owner that it belongs in. Both written and read here.
 */
final class Rows {
    private static final Key<String> PART = Key.text("part");
    private static final String ROOT = "manager";

    /** The one field of a row that stands for a name in a list. */
    private static final String NAME = "name";

    private static final Set<String> PARTS =
            Stream.concat(Stream.of(ROOT), partsOf(Figures.class)).collect(Collectors.toUnmodifiableSet());

    private Rows() {}

    static void write(Figures figures, Consumer<AttrList> out) {
        write(ROOT, figures, out);
    }

    /**
     * Skips the parts and fields that it does not know, and takes those that are missing as zero or empty.
     *
     * @throws RuntimeException if the rows are out of order, or a value is not of its field's kind
     */
    static Figures read(List<AttrList> rows) {
        var rest = new ArrayDeque<AttrList>();
        rows.stream().filter(row -> PARTS.contains(row.get(PART))).forEach(rest::add);
        if (rest.isEmpty() || !rest.element().get(PART).equals(ROOT)) {
            throw new ProtocolException("its statistics do not start with the manager's");
        }
        var figures = (Figures) read(Figures.class, rest.remove(), rest);
        if (!rest.isEmpty()) {
            throw new ProtocolException("its statistics have " + rest.element().get(PART) + " out of place");
        }
        return figures;
    }

    private static void write(String part, Object value, Consumer<AttrList> out) {
        AttrList row = AttrList.empty().with(PART, part);
        if (value instanceof String name) {
            out.accept(row.with(NAME, Text.printable(name)));
            return;
        }
        List<Field> fields = Field.of(value.getClass());
        for (Field field : fields) {
            Object scalar = field.isScalar() ? field.in(value) : null;
            if (scalar != null) {
                row = row.with(field.name(), scalar instanceof String text ? Text.printable(text) : scalar);
            }
        }
        out.accept(row);
        for (Field field : fields) {
            Object inner = field.isScalar() ? null : field.in(value);
            if (inner instanceof List<?> items) {
                items.forEach(item -> write(field.name(), item, out));
            } else if (inner != null) {
                write(field.name(), inner, out);
            }
        }
    }

    private static Object read(Class<?> type, AttrList row, Queue<AttrList> rest) {
        if (type == String.class) {
            return scalar(type, NAME, row);
        }
        List<Field> fields = Field.of(type);
        Map<String, List<Object>> parts = new HashMap<>();
        for (Field next = nextPart(fields, rest); next != null; next = nextPart(fields, rest)) {
            Object part = read(next.type(), rest.remove(), rest);
            parts.computeIfAbsent(next.name(), unused -> new ArrayList<>()).add(part);
        }
        List<Object> values = new ArrayList<>();
        for (Field field : fields) {
            List<Object> found = parts.getOrDefault(field.name(), List.of());
            if (field.isList()) {
                values.add(List.copyOf(found));
            } else if (field.isOptional()) {
                values.add(row.value(field.name()).map(unused -> scalar(field.type(), field.name(), row)));
            } else if (field.isScalar()) {
                values.add(scalar(field.type(), field.name(), row));
            } else {
                values.add(found.isEmpty() ? read(field.type(), AttrList.empty(), new ArrayDeque<>()) : found.get(0));
            }
        }
        return Field.construct(type, values);
    }

    /** Returns the field that the next row belongs in, if it is one of these. */
    private static @Nullable Field nextPart(List<Field> fields, Queue<AttrList> rest) {
        String part = rest.isEmpty() ? "" : rest.element().get(PART);
        return fields.stream()
                .filter(field -> !field.isScalar() && field.name().equals(part))
                .findFirst()
                .orElse(null);
    }

    private static Object scalar(Class<?> type, String name, AttrList row) {
        if (type == Long.class) {
            return row.find(Key.integer(name, 0, Long.MAX_VALUE)).orElse(0L);
        }
        return type == Boolean.class
                ? row.find(Key.bool(name)).orElse(false)
                : Text.printable(row.find(Key.text(name)).orElse(""));
    }

    private static Stream<String> partsOf(Class<?> type) {
        return !type.isRecord()
                ? Stream.empty()
                : Field.of(type).stream()
                        .filter(field -> !field.isScalar())
                        .flatMap(field -> Stream.concat(Stream.of(field.name()), partsOf(field.type())));
    }
}
