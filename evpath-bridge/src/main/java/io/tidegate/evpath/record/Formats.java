package io.tidegate.evpath.record;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType;
import io.tidegate.evpath.layout.CType.Meaning;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.Struct;
import io.tidegate.internal.reflect.JavaType;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the format that a struct is read as. An instance lives within one call. */
final class Formats {
    /** As a format's own limit, but met before structs that share others have been spelled out exponentially often. */
    private static final int TYPES_LIMIT = 16_384;

    private static final int DEPTH_LIMIT = 64;

    private final Layout layout;
    private final boolean wide;
    private final Set<String> enclosing = new HashSet<>();
    private int types;

    private Formats(Layout layout, boolean wide) {
        this.layout = layout;
        this.wide = wide;
    }

    /**
     * Returns the format of the top struct.
     *
     * @param wanted the record which is to hold it, which settles what C leaves open, such as text or bytes
     * @param wide whether unsigned 64-bit numbers need a type that holds all their values
     */
    static Format of(Layout layout, @Nullable Class<?> wanted, boolean wide) {
        Map<String, Wanted> fields = wanted == null
                ? Map.of()
                : fields(Format.of(wanted), JavaType.ofEvent(wanted).sent());
        return new Formats(layout, wide).struct(layout.top, fields, 0);
    }

    /** The component, or element of one, that a C field is to be read into. */
    private record Wanted(Format.Type type, JavaType declared) {
        Wanted element() {
            return new Wanted(type.element(), declared.sent().element());
        }
    }

    /** Returns a record's components by their names and aliases. */
    private static Map<String, Wanted> fields(Format format, JavaType record) {
        Map<String, Wanted> fields = new HashMap<>();
        if (!format.isSealed()) {
            for (RecordComponent component : record.raw().getRecordComponents()) {
                var wanted = new Wanted(format.type(format.indexOf(component.getName())), record.typeOf(component));
                JavaType.namesOf(component.getName(), component).forEach(name -> fields.put(name, wanted));
            }
        }
        return fields;
    }

    private Format struct(Struct struct, Map<String, Wanted> wanted, int depth) {
        enclosing.add(struct.name);
        Format.Builder format = Format.builder();
        for (Struct.Field field : struct.fields) {
            format.add(field.name(), type(field.type(), wanted.get(field.name()), depth + 1));
        }
        enclosing.remove(struct.name);
        return format.build();
    }

    private Format.Type type(CType type, @Nullable Wanted wanted, int depth) {
        if (++types > TYPES_LIMIT || depth > DEPTH_LIMIT) {
            throw new FormatException("struct " + layout.top.name + " has over " + TYPES_LIMIT
                    + " fields in all, or nests over " + DEPTH_LIMIT + " levels deep");
        }
        Kind hint = wanted == null ? Kind.ANY : wanted.type().kind();
        if (type instanceof CType.Scalar scalar) {
            return Format.Type.of(kind(scalar, hint));
        } else if (type instanceof CType.Pointer pointer) {
            return type(pointer.target(), wanted, depth + 1).orNull();
        } else if (type instanceof CType.Named named) {
            // Pointers may form a chain of any shape, which an `any` holds and a recursive record can be read from.
            return enclosing.contains(named.name())
                    ? Format.Type.of(Kind.ANY)
                    : Format.Type.recordOf(struct(
                            layout.struct(named.name()),
                            wanted != null && hint == Kind.RECORD
                                    ? fields(
                                            wanted.type().format(),
                                            wanted.declared().sent())
                                    : Map.of(),
                            depth));
        } else if (type instanceof CType.Elements array && !(array.isText() && hint == Kind.STRING)) {
            return Format.Type.listOf(
                    type(array.element(), wanted != null && hint == Kind.LIST ? wanted.element() : null, depth + 1));
        }
        return Format.Type.of(Kind.STRING);
    }

    private Kind kind(CType.Scalar scalar, Kind hint) {
        if (scalar.meaning() == Meaning.FLOAT) {
            return scalar.size() == Float.BYTES ? Kind.FLOAT : Kind.DOUBLE;
        } else if (hint == Kind.BOOLEAN
                || (hint == Kind.BYTE && scalar.size() == 1)
                || (hint == Kind.CHAR && scalar.meaning() == Meaning.CHAR)) {
            return hint;
        }
        boolean signed = scalar.meaning() == Meaning.INTEGER;
        return switch (scalar.size()) {
            case 1 -> Kind.SHORT; // JSON would show an array of bytes as base64
            case 2 -> signed ? Kind.SHORT : Kind.INT;
            case 4 -> signed ? Kind.INT : Kind.LONG;
            default -> signed || hint == Kind.LONG || (hint == Kind.ANY && !wide) ? Kind.LONG : Kind.ANY;
        };
    }
}
