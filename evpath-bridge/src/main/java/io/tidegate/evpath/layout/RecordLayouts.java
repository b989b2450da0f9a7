package io.tidegate.evpath.layout;

import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;

/** Derives the C struct that a record stands for. An instance lives within one call. */
public final class RecordLayouts {
    private static final String COUNT = "_count";

    private final Draft draft = new Draft(Layout.Machine.USUAL);
    private final Set<Class<?>> added = new HashSet<>();

    private RecordLayouts() {}

    public static Layout of(Class<? extends Record> type, String name) {
        var layouts = new RecordLayouts();
        layouts.add(type, name, Format.of(type));
        return layouts.draft.finish();
    }

    private void add(Class<?> type, String name, Format format) {
        List<Draft.Member> members = new ArrayList<>();
        draft.add(name, 0, members);
        for (RecordComponent component : type.getRecordComponents()) {
            String field = component.getName();
            Format.Type held = format.type(format.indexOf(field));
            try {
                if (held.kind() != Format.Kind.LIST) {
                    members.add(member(field, held, component.getGenericType(), held.isNullable(), ""));
                    continue;
                }
                if (format.indexOf(field + COUNT) < 0) {
                    members.add(new Draft.Member(field + COUNT, "integer", 4, Draft.NEXT));
                }
                members.add(member(
                        field, held.element(), element(component.getGenericType()), false, "[" + field + COUNT + "]"));
            } catch (FormatException e) {
                throw Struct.in(name, field, e);
            }
        }
    }

    private Draft.Member member(String name, Format.Type type, Type declared, boolean boxed, String dimension) {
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
                Class<?> nested = (Class<?>) declared;
                if (added.add(nested)) {
                    add(nested, nested.getSimpleName(), type.format());
                }
                yield nested.getSimpleName();
            }
            default ->
                throw new FormatException("a C struct has nothing like " + type + dimension.replaceAll("\\w", "")
                        + "; use a flat array, or a list of records");
        };
        return new Draft.Member(name, base + dimension, size, Draft.NEXT);
    }

    private static Type element(Type list) {
        Type element = list instanceof ParameterizedType generic
                ? generic.getActualTypeArguments()[0]
                : list instanceof GenericArrayType array
                        ? array.getGenericComponentType()
                        : ((Class<?>) list).getComponentType();
        return element instanceof WildcardType wildcard ? wildcard.getUpperBounds()[0] : element;
    }
}
