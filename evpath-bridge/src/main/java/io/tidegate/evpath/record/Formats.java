package io.tidegate.evpath.record;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType;
import io.tidegate.evpath.layout.CType.Meaning;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.Struct;
import java.util.HashSet;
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
     * @param wanted that of the record which is to hold it, which settles what C leaves open, such as text or bytes
     * @param wide whether unsigned 64-bit numbers need a type that holds all their values
     */
    static Format of(Layout layout, @Nullable Format wanted, boolean wide) {
        return new Formats(layout, wide).struct(layout.top, wanted, 0);
    }

    private Format struct(Struct struct, @Nullable Format wanted, int depth) {
        enclosing.add(struct.name);
        Format.Builder format = Format.builder();
        for (Struct.Field field : struct.fields) {
            int index = wanted == null ? -1 : wanted.indexOf(field.name());
            format.add(
                    field.name(),
                    type(field.type(), wanted == null || index < 0 ? null : wanted.type(index), depth + 1));
        }
        enclosing.remove(struct.name);
        return format.build();
    }

    private Format.Type type(CType type, Format.@Nullable Type wanted, int depth) {
        if (++types > TYPES_LIMIT || depth > DEPTH_LIMIT) {
            throw new FormatException("struct " + layout.top.name + " has over " + TYPES_LIMIT
                    + " fields in all, or nests over " + DEPTH_LIMIT + " levels deep");
        }
        Kind hint = wanted == null ? Kind.ANY : wanted.kind();
        if (type instanceof CType.Scalar scalar) {
            return Format.Type.of(kind(scalar, hint));
        } else if (type instanceof CType.Pointer pointer) {
            return type(pointer.target(), wanted, depth + 1).orNull();
        } else if (type instanceof CType.Named named) {
            // A format cannot contain itself.
            return enclosing.contains(named.name())
                    ? Format.Type.of(Kind.ANY)
                    : Format.Type.recordOf(struct(
                            layout.struct(named.name()),
                            wanted != null && hint == Kind.RECORD ? wanted.format() : null,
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
