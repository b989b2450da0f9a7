package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.internal.reflect.JavaType;
import org.jspecify.annotations.Nullable;

/**
 * A place in a record that a value is read into: its type in the format and in Java, and its path for errors.
 *
 * @param known the readers of recursive records that this compilation has begun
 * @param isVariant whether it is a record that was matched by its name, and so needs no field in common
 */
record Target(Format.Type type, JavaType javaType, String path, Recursion.Readers known, boolean isVariant) {
    Target(Format.Type type, JavaType javaType, String path, Recursion.Readers known) {
        this(type, javaType, path, known, false);
    }

    Class<?> raw() {
        return javaType.raw();
    }

    Target element() {
        return new Target(type.element(), javaType.element(), path + "[]", known);
    }

    Target key() {
        return new Target(type.key(), javaType.parts().get(0), path + "[key]", known);
    }

    /** The same place, as the type that its converter takes. */
    Target unconverted() {
        return new Target(type, javaType.element(), path, known);
    }

    /** Applies the converter to a value that was read. */
    @Nullable
    Object convert(@Nullable Object sent) {
        try {
            return javaType.fromSent(sent);
        } catch (RuntimeException | AssertionError e) {
            String shown = sent instanceof Record ? "the record that was sent" : Conversion.brief(sent);
            throw new FormatException(
                    "field '" + path + "' is " + shown + ", which cannot be read as " + raw().getSimpleName() + ": "
                            + Conversion.brief(e),
                    e);
        }
    }

    FormatException mismatch(Format.Type wire) {
        return new FormatException("field '" + path + "' is sent as " + Conversion.brief(wire)
                + ", which cannot be read as " + name() + "; change its type, or rename it to have it skipped");
    }

    FormatException unfit(@Nullable Object value, String why) {
        return new FormatException("field '" + path + "' is " + Conversion.brief(value) + ", which cannot be read as "
                + name() + ": " + why);
    }

    private String name() {
        return raw().isEnum() || type.kind() == Kind.RECORD ? raw().getSimpleName() : Conversion.brief(type);
    }
}
