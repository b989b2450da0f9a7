package io.tidegate.internal.base;

/**
 * How large a format or type is with all that it nests. Every format is checked as it is built, so code that walks one
 * needs no bound of its own unless it is recursive.
 */
public record Extent(int depth, long types, long nameChars, boolean canBeKey, boolean recursive) {
    public static final int MAX_DEPTH = 64;
    public static final int MAX_TYPES = 16_384;
    public static final int MAX_NAME_CHARS = 262_144;

    public static final Extent EMPTY = new Extent(0, 0, 0, true, false);

    /** That of a record's reference to itself, whose fields are counted where they are declared. */
    public static final Extent REFERENCE = new Extent(1, 1, 0, false, true);

    /** Adds a field, or with an empty name a part of a list, map or record type. */
    public Extent plus(String name, Extent other) {
        return new Extent(
                Math.max(depth, other.depth),
                types + other.types,
                nameChars + name.length() + other.nameChars,
                canBeKey && other.canBeKey,
                recursive || other.recursive);
    }

    /** Returns the extent of a type that has these parts. */
    public Extent enclosed(boolean comparable) {
        return new Extent(depth + 1, types + 1, nameChars, comparable && canBeKey, recursive);
    }

    /** Whether there is room for this, inside {@code wrappers} more levels of list or record. */
    public boolean fits(int wrappers) {
        return depth + wrappers <= MAX_DEPTH && types + wrappers <= MAX_TYPES && nameChars <= MAX_NAME_CHARS;
    }

    /** Returns the error for one that does not fit. */
    public String excess() {
        return "the format is too large: it has " + types + " fields and element types (limit " + MAX_TYPES + "), "
                + nameChars + " characters of names (limit " + MAX_NAME_CHARS + ") and " + depth + " levels (limit "
                + MAX_DEPTH + "); move some of it into a map or list";
    }
}
