package io.tidegate.internal.codec;

import io.tidegate.Format;
import io.tidegate.FormatException;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/** A place in a record that a value is read into: its type in the format and in Java, and its path for errors. */
record Target(Format.Type type, Type javaType, String path) {
    Class<?> raw() {
        return Records.raw(javaType);
    }

    Target element() {
        return new Target(type.element(), Records.element(javaType), path + "[]");
    }

    Target key() {
        return new Target(type.key(), Records.key(javaType), path + "[key]");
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
        return raw().isEnum() || raw().isRecord() ? raw().getSimpleName() : Conversion.brief(type);
    }
}
