package io.tidegate;

import io.tidegate.internal.base.EventValues;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * An event of any format, with no class of its own. Subscribe with this type to read whatever a stream carries, and
 * publish with it when the fields are known only at run time. {@link Format.Kind} gives the class of each value.
 *
 * <p>Immutable, and safe to share between threads: arrays are copied on the way in and out, and lists and maps cannot
 * be modified. A {@link Block} is held by reference, and keeps its own lifetime.
 */
public final class DynamicEvent {
    private final Format format;

    // ApiAccess reaches this field and the constructor by name, so that the engine copies no array twice.
    private final @Nullable Object[] values;

    /** Takes ownership of values that are known to suit the format. */
    private DynamicEvent(Format format, @Nullable Object[] values) {
        this.format = format;
        this.values = values;
    }

    /**
     * Returns an event with one value for each field, in order. A smaller integer or a float is widened, an enum stands
     * for its name, a date or an Optional for what a record would send, and an array, list or set for each other. A
     * sealed format takes null for all its variants but one.
     *
     * @throws FormatException if a value does not suit its field
     */
    public static DynamicEvent of(Format format, @Nullable Object... values) {
        if (values.length != format.size()) {
            throw new FormatException(
                    "got " + values.length + " values for the " + format.size() + " fields of " + format);
        }
        @Nullable Object[] checked = new Object[values.length];
        for (int i = 0; i < checked.length; i++) {
            checked[i] = Format.ENGINE.adopt(format.type(i), values[i], format.name(i));
        }
        if (format.isSealed() && Arrays.stream(checked).filter(Objects::nonNull).count() != 1) {
            throw new FormatException("exactly one variant must be other than null, in an event of " + format);
        }
        return new DynamicEvent(format, checked);
    }

    /**
     * Parses one JSON object, and infers its format. Key order, nulls and the value of every number are kept.
     *
     * @throws FormatException with the column and the cause, if the text is not exactly one well-formed object
     */
    public static DynamicEvent fromJson(String json) {
        return Format.ENGINE.fromJson(json);
    }

    /** As {@link #fromJson(String)}, from {@code length} bytes of UTF-8. The array is not kept. */
    public static DynamicEvent fromJson(byte[] utf8, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, utf8.length);
        return Format.ENGINE.fromJson(utf8, offset, length);
    }

    /** {@return the names and types of the fields} */
    public Format format() {
        return format;
    }

    /**
     * {@return the value of a field}
     *
     * @throws FormatException if there is no such field; {@link Format#indexOf} tells beforehand
     */
    public @Nullable Object get(String field) {
        int index = format.indexOf(field);
        if (index < 0) {
            throw new FormatException("there is no field '" + field + "' in " + format);
        }
        return get(index);
    }

    /** {@return the value of the field at {@code index} in the format} */
    public @Nullable Object get(int index) {
        return holdsArray(format.type(index)) ? EventValues.copy(values[index]) : values[index];
    }

    private static boolean holdsArray(Format.Type type) {
        return (type.kind() == Format.Kind.LIST && !type.element().isNullable())
                || ((type.kind() == Format.Kind.LIST || type.kind() == Format.Kind.MAP) && holdsArray(type.element()));
    }

    /** {@return one line of JSON} Blocks and bytes are base64 strings; NaN and the infinities are strings too. */
    public String toJson() {
        return Format.ENGINE.toJson(this);
    }

    /** Writes {@link #toJson()} as UTF-8, with no newline. The stream is neither flushed nor closed. */
    public void writeJson(OutputStream out) throws IOException {
        Format.ENGINE.writeJson(this, out);
    }

    /** Events are equal when their formats and values are. Arrays compare by content, and blocks by identity. */
    @Override
    public boolean equals(@Nullable Object other) {
        if (!(other instanceof DynamicEvent that) || !format.equals(that.format)) {
            return false;
        }
        for (int i = 0; i < values.length; i++) {
            if (!EventValues.equal(values[i], that.values[i])) {
                return false;
            }
        }
        return true;
    }

    @Override
    public int hashCode() {
        int hash = format.hashCode();
        for (Object value : values) {
            hash = hash * 31 + EventValues.hash(value);
        }
        return hash;
    }

    /** {@return the fields and their values, for people to read} The content of a block is left out. */
    @Override
    public String toString() {
        var text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null || !format.isSealed()) {
                text.add(format.name(i) + "=" + EventValues.show(values[i]));
            }
        }
        return text.toString();
    }
}
