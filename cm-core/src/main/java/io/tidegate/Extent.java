package io.tidegate;

import io.tidegate.Format.Kind;
import org.jspecify.annotations.Nullable;

/**
 * How large a format or type is with all that it nests. Every format is checked as it is built, so code that walks one
 * needs no bound of its own unless it is recursive.
 */
record Extent(int depth, long types, long nameChars, boolean canBeKey, boolean recursive) {
    private static final Extent EMPTY = new Extent(0, 0, 0, true, false);

    /** That of {@link Format.Builder#self}, whose fields are counted where they are declared. */
    static final Extent REFERENCE = new Extent(1, 1, 0, false, true);

    static Extent of(String[] names, Format.Type[] types, int count) {
        Extent sum = EMPTY;
        long chars = 0;
        for (int i = 0; i < count; i++) {
            sum = sum.plus(types[i].extent());
            chars += names[i].length();
        }
        return new Extent(sum.depth, sum.types, sum.nameChars + chars, sum.canBeKey, sum.recursive);
    }

    static Extent of(Kind kind, Format.@Nullable Type key, Format.@Nullable Type element, @Nullable Format format) {
        Extent parts = (key == null ? EMPTY : key.extent())
                .plus(element == null ? EMPTY : element.extent())
                .plus(format == null ? EMPTY : format.extent());
        boolean comparable = element == null && kind != Kind.BLOCK && kind != Kind.ANY;
        return new Extent(
                parts.depth + 1, parts.types + 1, parts.nameChars, comparable && parts.canBeKey, parts.recursive);
    }

    private Extent plus(Extent other) {
        return new Extent(
                Math.max(depth, other.depth),
                types + other.types,
                nameChars + other.nameChars,
                canBeKey && other.canBeKey,
                recursive || other.recursive);
    }

    /** Whether there is room for this, inside {@code wrappers} more levels of list or record. */
    boolean fits(int wrappers) {
        return depth + wrappers <= Format.MAX_DEPTH
                && types + wrappers <= Format.MAX_TYPES
                && nameChars <= Format.MAX_NAME_CHARS;
    }

    Extent checked() {
        if (!fits(0)) {
            throw new FormatException("the format is too large: it has " + types + " fields and element types (limit "
                    + Format.MAX_TYPES + "), " + nameChars + " characters of names (limit " + Format.MAX_NAME_CHARS
                    + ") and " + depth + " levels (limit " + Format.MAX_DEPTH
                    + "); move some of it into a map or list");
        }
        return this;
    }
}
