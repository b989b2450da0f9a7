package io.tidegate.evpath.layout;

import java.util.List;

/** The type of a struct's field. Immutable. */
public sealed interface CType {
    /** What a number means. */
    enum Meaning {
        INTEGER,
        UNSIGNED,
        CHAR,
        FLOAT
    }

    /** A number of 1, 2, 4 or 8 bytes. A boolean or an enumeration is an integer. */
    record Scalar(Meaning meaning, int size) implements CType {}

    /** A pointer to bytes that end with a NUL. */
    record Chars() implements CType {}

    /** Another struct of the layout, in place. */
    record Named(String name) implements CType {}

    record Pointer(CType target) implements CType {}

    /**
     * Elements in one run, however many dimensions it has: {@code fixed} times the values of the fields named in
     * {@code counts}. With any such field it lies behind a pointer, and otherwise in place.
     */
    record Elements(CType element, long fixed, List<String> counts) implements CType {
        public boolean isDynamic() {
            return !counts.isEmpty();
        }

        public boolean isText() {
            return element instanceof Scalar scalar && scalar.meaning == Meaning.CHAR;
        }
    }
}
