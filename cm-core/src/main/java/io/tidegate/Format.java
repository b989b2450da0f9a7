package io.tidegate;

import io.tidegate.internal.base.Engine;
import io.tidegate.internal.base.Extent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The names and types of an event's fields, in order. A format holds no class name: two are equal when their fields
 * are. The fields of a {@linkplain #isSealed sealed} format are its variants. Immutable, and safe to share between
 * threads.
 */
public final class Format {
    /** Shared by the whole package, as an interface can have no field that is not public. */
    static final Engine<ConnectionManager, Format, Type, DynamicEvent> ENGINE = Engine.find();

    private final String[] names;
    private final Type[] types;
    private final Map<String, Integer> indexes = new HashMap<>();
    private final int hash;
    private final Extent extent;
    private final boolean sealed;

    /** What a recursive format is compared by. A race only makes an equal list twice. */
    private volatile @Nullable List<String> outline;

    /** Takes ownership of both arrays. */
    private Format(String[] names, Type[] types, boolean sealed) {
        this.sealed = sealed;
        this.names = names;
        this.types = types;
        this.hash = Arrays.hashCode(names) * 31 + Arrays.hashCode(types);
        Extent sum = Extent.EMPTY;
        for (int i = 0; i < names.length; i++) {
            sum = sum.plus(names[i], types[i].extent);
        }
        this.extent = checked(sum);
        for (int i = 0; i < names.length; i++) {
            if (indexes.put(names[i], i) != null) {
                throw new FormatException("field '" + names[i] + "' appears twice; give each field its own name");
            }
        }
    }

    /**
     * {@return the format of a record class, or of a sealed interface of records} A bare {@code String} or {@code
     * byte[]} is the one field {@code value}.
     *
     * @throws FormatException if a component's type cannot be part of an event
     */
    public static Format of(Class<?> type) {
        return ENGINE.formatOf(type);
    }

    /**
     * {@return the format that {@link #toBytes} gave these bytes for}
     *
     * @throws FormatException if they are not a format
     */
    public static Format fromBytes(byte[] bytes) {
        return ENGINE.formatFrom(bytes);
    }

    /** {@return this format as it is sent and stored, to keep beside the bytes of an {@link EventCodec}} */
    public byte[] toBytes() {
        return ENGINE.toBytes(this);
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

    /**
     * {@return whether the fields are the variants of a sealed interface} Each is then a record, and in any one event
     * all but one are null.
     */
    public boolean isSealed() {
        return sealed;
    }

    private List<String> outline() {
        List<String> known = outline;
        if (known == null) {
            known = ENGINE.outline(this);
            outline = known;
        }
        return known;
    }

    private static Extent checked(Extent extent) {
        if (!extent.fits(0)) {
            throw new FormatException(extent.excess());
        }
        return extent;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof Format that
                        && hash == that.hash
                        && sealed == that.sealed
                        && (extent.recursive()
                                ? outline().equals(that.outline())
                                : Arrays.equals(names, that.names) && Arrays.equals(types, that.types)));
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** {@return the fields, as in <code>{sensor: string, at: instant, value: double}</code>} */
    @Override
    public String toString() {
        return String.join("", ENGINE.outline(this));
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
        /** A {@link String}. An enum is the name of its constant, and a date or local time is in ISO 8601. */
        STRING,
        /** An {@link java.time.Instant}. */
        INSTANT,
        /** A {@link java.time.Duration}. */
        DURATION,
        /** A {@link java.util.UUID}. */
        UUID,
        /** A {@link Block}. */
        BLOCK,
        /** An array, list or set: a primitive array if its elements cannot be null, and otherwise a {@link List}. */
        LIST,
        /** A {@link Map}, in the order in which it was written. */
        MAP,
        /** A nested record or sealed interface: a {@link DynamicEvent}. */
        RECORD,
        /**
         * Any JSON value: null, a Boolean, Long, Double, BigInteger, BigDecimal or String, or a List or a Map with
         * string keys of those.
         */
        ANY,
        /** A {@link java.math.BigInteger}. */
        BIG_INTEGER,
        /** A {@link java.math.BigDecimal}, with its scale. */
        BIG_DECIMAL;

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
        private final @Nullable AtomicReference<@Nullable Format> later;
        private final int hash;
        private final Extent extent;

        private Type(Kind kind, boolean nullable, @Nullable Type key, @Nullable Type element, @Nullable Format format) {
            this.kind = kind;
            this.nullable = nullable;
            this.key = key;
            this.element = element;
            this.format = format;
            this.later = null;
            this.extent = checked((format == null ? Extent.EMPTY : format.extent)
                    .plus("", key == null ? Extent.EMPTY : key.extent)
                    .plus("", element == null ? Extent.EMPTY : element.extent)
                    .enclosed(element == null && kind != Kind.BLOCK && kind != Kind.ANY));
            // Where a cycle was entered must not matter, so a recursive record's fields are left out.
            int parts = (Objects.hashCode(key) * 31 + Objects.hashCode(element)) * 31
                    + (extent.recursive() ? 0 : Objects.hashCode(format));
            this.hash = hash(parts, kind, nullable);
        }

        /** The type of a record whose format is still being built. */
        private Type(AtomicReference<@Nullable Format> later) {
            this.kind = Kind.RECORD;
            this.nullable = true;
            this.key = null;
            this.element = null;
            this.format = null;
            this.later = later;
            this.extent = Extent.REFERENCE;
            this.hash = hash(0, kind, nullable);
        }

        private static int hash(int parts, Kind kind, boolean nullable) {
            return (parts * 31 + kind.name().hashCode()) * 2 + (nullable ? 1 : 0);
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
         * @throws FormatException if the key is or holds a list, map, block, {@code any} or recursive record
         */
        public static Type mapOf(Type key, Type value) {
            if (!key.extent.canBeKey()) {
                throw new FormatException((key.isRecursive() ? "a record that contains itself" : key)
                        + " cannot be a map's key; a key holds no array, list, map or block");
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
            Format known = later == null ? part(format, "fields") : later.get();
            if (known == null) {
                throw new IllegalStateException("this type is the self() of a builder that has not built its format");
            }
            return known;
        }

        /** {@return whether this is or holds a record that contains itself} A walk through its parts has no end. */
        public boolean isRecursive() {
            return extent.recursive();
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
                            && (kind != Kind.RECORD || format().equals(that.format())));
        }

        @Override
        public int hashCode() {
            return hash;
        }

        /** {@return the type, as in {@code long}, {@code long?} for its box, {@code long[]} or {@code map<K, V>}} */
        @Override
        public String toString() {
            return String.join("", ENGINE.outline(this));
        }
    }

    /** Collects fields in order. For one thread at a time. */
    public static final class Builder {
        private final List<String> names = new ArrayList<>();
        private final List<Type> types = new ArrayList<>();

        private final AtomicReference<@Nullable Format> built = new AtomicReference<>();

        private Builder() {}

        /** {@return the type of a record of the first format that this builder builds} With it, one contains itself. */
        public Type self() {
            return new Type(built);
        }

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
            return build(false);
        }

        /**
         * {@return the sealed format whose variants are the fields added so far}
         *
         * @throws FormatException as {@link #build()} does, or if there is no field, or one is not a record
         */
        public Format buildSealed() {
            if (types.isEmpty() || types.stream().anyMatch(type -> type.kind() != Kind.RECORD)) {
                throw new FormatException("a sealed format needs one or more variants, each of them a record");
            }
            return build(true);
        }

        private Format build(boolean sealed) {
            var format = new Format(names.toArray(new String[0]), types.toArray(new Type[0]), sealed);
            built.compareAndSet(null, format);
            return format;
        }
    }
}
