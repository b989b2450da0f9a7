package io.tidegate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of an event's fields, in order. A format holds no class name: two are equal when their fields
 * are. Immutable, and safe to share between threads.
 */
public final class Format {
    static final int MAX_DEPTH = 64;
    static final int MAX_TYPES = 16_384;
    static final int MAX_NAME_CHARS = 262_144;

    private final String[] names;
    private final Type[] types;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final int hash;
    private final Extent extent;

    /** Takes ownership of both arrays. */
    Format(String[] names, Type[] types) {
        this.names = names;
        this.types = types;
        this.hash = hash(names, types, names.length);
        this.extent = Extent.of(names, types, names.length).checked();
        for (int i = 0; i < names.length; i++) {
            if (indexes.put(names[i], i) != null) {
                throw new FormatException("field '" + names[i] + "' appears twice; give each field its own name");
            }
        }
    }

    /**
     * {@return the format of a record class}
     *
     * @throws FormatException if a component's type cannot be part of an event
     */
    public static Format of(Class<? extends Record> type) {
        return RecordFormats.of(type);
    }

    /** {@return a builder, for a format that has no class} */
    public static Builder builder() {
        return new Builder();
    }

    /** {@return the number of fields} */
    public int size() {
        return names.length;
    }

    /** {@return the name of the field at {@code index}} */
    public String name(int index) {
        return names[index];
    }

    /** {@return the type of the field at {@code index}} */
    public Type type(int index) {
        return types[index];
    }

    /** {@return the index of the field called {@code name}, or -1 if there is none} */
    public int indexOf(String name) {
        return indexes.getOrDefault(name, -1);
    }

    Extent extent() {
        return extent;
    }

    static int hash(String[] names, Type[] types, int count) {
        int hash = 1;
        for (int i = 0; i < count; i++) {
            hash = (hash * 31 + names[i].hashCode()) * 31 + types[i].hashCode();
        }
        return hash;
    }

    boolean hasFields(String[] otherNames, Type[] otherTypes, int count) {
        return Arrays.equals(names, 0, names.length, otherNames, 0, count)
                && Arrays.equals(types, 0, types.length, otherTypes, 0, count);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Format that
                        && hash == that.hash
                        && hasFields(that.names, that.types, that.size()));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** {@return the fields, as in <code>{sensor: string, at: instant, value: double}</code>} */
    @Override
    public String toString() {
        var text = new StringJoiner(", ", "{", "}");
        for (int i = 0; i < names.length; i++) {
            text.add(names[i] + ": " + types[i]);
        }
        return text.toString();
    }

    /** What a type holds, and the class of its values in a {@link DynamicEvent}. More kinds may be added. */
    public enum Kind {
        /** A {@link Boolean}. */
        BOOLEAN,
        /** A {@link Byte}. */
        BYTE,
        /** A {@link Short}. */
        SHORT,
        /** A {@link Character}. */
        CHAR,
        /** An {@link Integer}. */
        INT,
        /** A {@link Long}. */
        LONG,
        /** A {@link Float}. */
        FLOAT,
        /** A {@link Double}. */
        DOUBLE,
        /** A {@link String}. An enum is the string that names its constant. */
        STRING,
        /** An {@link java.time.Instant}. */
        INSTANT,
        /** A {@link java.time.Duration}. */
        DURATION,
        /** A {@link java.util.UUID}. */
        UUID,
        /** A {@link Block}. */
        BLOCK,
        /** An array or a list: a primitive array if its elements cannot be null, and otherwise a {@link List}. */
        LIST,
        /** A {@link Map}, in the order in which it was written. */
        MAP,
        /** A nested record: a {@link DynamicEvent}. */
        RECORD,
        /**
         * Any JSON value: null, a Boolean, Long, Double, BigInteger, BigDecimal or String, or a List or a Map with
         * string keys of those.
         */
        ANY;

        boolean isPrimitive() {
            return compareTo(DOUBLE) <= 0;
        }
    }

    /** The type of a field, element, key or value. Immutable, and equal to any type of the same structure. */
    public static final class Type {
        private final Kind kind;
        private final boolean nullable;
        private final @Nullable Type key;
        private final @Nullable Type element;
        private final @Nullable Format format;
        private final int hash;
        private final Extent extent;

        private Type(Kind kind, boolean nullable, @Nullable Type key, @Nullable Type element, @Nullable Format format) {
            this.kind = kind;
            this.nullable = nullable;
            this.key = key;
            this.element = element;
            this.format = format;
            int parts = (Objects.hashCode(key) * 31 + Objects.hashCode(element)) * 31 + Objects.hashCode(format);
            this.hash = (parts * 31 + kind.name().hashCode()) * 2 + (nullable ? 1 : 0);
            this.extent = Extent.of(kind, key, element, format).checked();
        }

        /**
         * {@return the type of a kind that has no parts} A primitive cannot be null; every other type can.
         *
         * @throws IllegalArgumentException for a list, map or record, which have their own methods
         */
        public static Type of(Kind kind) {
            if (kind == Kind.LIST || kind == Kind.MAP || kind == Kind.RECORD) {
                throw new IllegalArgumentException(kind + " has parts; use listOf, mapOf or recordOf");
            }
            return new Type(kind, !kind.isPrimitive(), null, null, null);
        }

        /** {@return the type of an array or list of {@code element}} */
        public static Type listOf(Type element) {
            return new Type(Kind.LIST, true, null, Objects.requireNonNull(element), null);
        }

        /**
         * {@return the type of a map}
         *
         * @throws FormatException if the key is or holds a list, map, block or {@code any}
         */
        public static Type mapOf(Type key, Type value) {
            if (!key.extent.canBeKey()) {
                throw new FormatException(key + " cannot be a map's key; a key holds no array, list, map or block");
            }
            return new Type(Kind.MAP, true, key, Objects.requireNonNull(value), null);
        }

        /** {@return the type of a nested record} */
        public static Type recordOf(Format format) {
            return new Type(Kind.RECORD, true, null, null, Objects.requireNonNull(format));
        }

        /** {@return this type with null allowed: for a primitive, its box} */
        public Type orNull() {
            return nullable ? this : new Type(kind, true, null, null, null);
        }

        /** {@return what this type holds} */
        public Kind kind() {
            return kind;
        }

        /** {@return whether a value may be null, which is so for all but primitives} */
        public boolean isNullable() {
            return nullable;
        }

        /** {@return the type of a map's keys} Other kinds throw {@link IllegalStateException}. */
        public Type key() {
            return part(key, "keys");
        }

        /** {@return the type of a list's elements or a map's values} Other kinds throw {@link IllegalStateException}. */
        public Type element() {
            return part(element, "elements");
        }

        /** {@return the format of a nested record} Other kinds throw {@link IllegalStateException}. */
        public Format format() {
            return part(format, "fields");
        }

        Extent extent() {
            return extent;
        }

        private <T> T part(@Nullable T part, String what) {
            if (part == null) {
                throw new IllegalStateException(this + " has no " + what + "; look at kind() first");
            }
            return part;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other
                    || (other instanceof Type that
                            && hash == that.hash
                            && kind == that.kind
                            && nullable == that.nullable
                            && Objects.equals(key, that.key)
                            && Objects.equals(element, that.element)
                            && Objects.equals(format, that.format));
        }

        @Override
        public int hashCode() {
            return hash;
        }

        /** {@return the type, as in {@code long}, {@code long?} for its box, {@code long[]} or {@code map<K, V>}} */
        @Override
        public String toString() {
            return switch (kind) {
                case LIST -> element + "[]";
                case MAP -> "map<" + key + ", " + element + ">";
                case RECORD -> String.valueOf(format);
                default -> kind.name().toLowerCase(Locale.ROOT) + (nullable && kind.isPrimitive() ? "?" : "");
            };
        }
    }

    /** Collects fields in order. For one thread at a time. */
    public static final class Builder {
        private final List<String> names = new ArrayList<>();
        private final List<Type> types = new ArrayList<>();

        private Builder() {}

        /** Adds a field, and returns this builder. */
        public Builder add(String name, Type type) {
            Objects.requireNonNull(type, "type");
            names.add(Objects.requireNonNull(name, "name"));
            types.add(type);
            return this;
        }

        /** Adds a field of the type {@link Type#of(Kind) Type.of(kind)}, and returns this builder. */
        public Builder add(String name, Kind kind) {
            return add(name, Type.of(kind));
        }

        /**
         * {@return the format of the fields added so far}
         *
         * @throws FormatException if a name repeats, or the format is too large or deep
         */
        public Format build() {
            return new Format(names.toArray(new String[0]), types.toArray(new Type[0]));
        }
    }
}
