package io.tidegate.evpath.layout;

import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** Derives the C struct that a record stands for. An instance lives within one call. */
public final class RecordLayouts {
    private static final String COUNT = "_count";

    private final Draft draft = new Draft(Layout.Machine.USUAL);
    private final Map<JavaType, String> added = new HashMap<>();

    private RecordLayouts() {}

    public static Layout of(Class<? extends Record> type, String name) {
        var layouts = new RecordLayouts();
        Format format = Format.of(type);
        layouts.add(JavaType.ofEvent(type), name, format);
        return layouts.draft.finish();
    }

    private void add(JavaType type, String name, Format format) {
        List<Draft.Member> members = new ArrayList<>();
        added.put(type, name);
        draft.add(name, 0, members);
        for (RecordComponent component : type.raw().getRecordComponents()) {
            String field = component.getName();
            Format.Type held = format.type(format.indexOf(field));
            JavaType declared = type.typeOf(component).sent();
            try {
                if (held.kind() != Format.Kind.LIST) {
                    members.add(member(field, held, declared, held.isNullable(), ""));
                    continue;
                }
                if (format.indexOf(field + COUNT) < 0) {
                    members.add(new Draft.Member(field + COUNT, "integer", 4, Draft.NEXT));
                }
                members.add(member(field, held.element(), declared.element().sent(), false, "[" + field + COUNT + "]"));
            } catch (FormatException e) {
                throw Struct.in(name, field, e);
            }
        }
    }

    private Draft.Member member(String name, Format.Type type, JavaType declared, boolean boxed, String dimension) {
        String pointer = boxed ? "*" : "";
        int size = switch (type.kind()) {
            case BYTE -> 1;
            case SHORT -> 2;
            case LONG -> 8;
            default -> 0;
        };
        String base = switch (type.kind()) {
            case BYTE, SHORT, INT, LONG -> pointer + "integer";
            case BOOLEAN, CHAR, FLOAT, DOUBLE -> pointer + type.kind().name().toLowerCase(Locale.ROOT);
            case STRING, INSTANT, DURATION, UUID -> "string";
            case RECORD -> {
                if (declared.isSealed()) {
                    throw new FormatException("a C struct has nothing like a sealed interface; use a record");
                } else if (!added.containsKey(declared)) {
                    add(declared, nameOf(declared), type.format());
                }
                // A struct can contain itself only through a pointer.
                yield (type.isRecursive() ? pointer : "") + added.get(declared);
            }
            default ->
                throw new FormatException("a C struct has nothing like " + type + dimension.replaceAll("\\w", "")
                        + "; use a flat array, or a list of records");
        };
        return new Draft.Member(name, base + dimension, size, Draft.NEXT);
    }

    /** A generic record is another struct for each choice of its arguments. */
    private static String nameOf(JavaType type) {
        return type.raw().getSimpleName().replace("[]", "Array")
                + type.parts().stream().map(part -> "_" + nameOf(part)).collect(Collectors.joining());
    }
}
