package io.tidegate.attr;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Named values, in the order in which they were added. Immutable, and so safe to share between threads.
 *
 * <p>A value is a {@code String}, a {@code Long}, a finite {@code Double}, a {@code Boolean}, a {@code List} of values
 * or another {@code AttrList}, nested at most 32 deep. A {@link Key} reads one as a size, a duration or another type.
 * Two lists are equal if they hold the same names and values, in any order.
 *
 * <p>The text form is {@code transport=fabric|socket, memory.receive=2GiB, site={rack=7, name="a, b"}}. Unquoted text
 * becomes a number or a boolean only if that prints back the same, so {@code 007} stays text. Parentheses mark a list
 * that has fewer than two items or lies inside another: {@code ()}, {@code (a)}, {@code (a|b)|c}.
 *
 * <p>Bad input of any kind throws {@link AttrException}.
 */
public final class AttrList {
    private static final AttrList EMPTY = new AttrList(new LinkedHashMap<>());

    private final Map<String, Object> entries;

    /** Takes ownership of a map whose names and values are already checked. */
    AttrList(Map<String, Object> entries) {
        this.entries = Collections.unmodifiableMap(entries);
    }

    /** Returns the list with no attributes. */
    public static AttrList empty() {
        return EMPTY;
    }

    /** Parses the text form. An error gives the column. */
    public static AttrList parse(String text) {
        return TextParser.parse(text);
    }

    /** Parses one JSON object, which may not hold {@code null}. */
    public static AttrList fromJson(String json) {
        return JsonForm.read(json);
    }

    /**
     * Reads what {@link #toBytes} wrote, from the buffer's position, and moves the position past it. After an error the
     * position is unchanged. The bytes need not be trusted, and the buffer's byte order does not matter.
     */
    public static AttrList readFrom(ByteBuffer buffer) {
        return BinaryForm.read(buffer);
    }

    /**
     * Returns a copy with one attribute set; a name that is already present keeps its place. Besides the value types,
     * this takes narrower numbers, any collection, and durations, instants, paths and enums, which are stored as text.
     */
    public AttrList with(String name, Object value) {
        var copy = new LinkedHashMap<>(entries);
        copy.put(Values.checkName(name), Values.normalize(name, value, 1));
        return new AttrList(copy);
    }

    /** Returns a copy with one attribute set to a value that its key accepts. */
    public <T> AttrList with(Key<T> key, T value) {
        AttrList result = with(key.name(), key.encode(value));
        result.get(key);
        return result;
    }

    /** Returns a copy that lacks the named attribute. */
    public AttrList without(String name) {
        var copy = new LinkedHashMap<>(entries);
        return copy.remove(name) == null ? this : new AttrList(copy);
    }

    /** Returns a copy with the overrides applied. Nested attribute lists merge in turn; other values are replaced. */
    public AttrList merge(AttrList overrides) {
        var copy = new LinkedHashMap<>(entries);
        for (var entry : overrides.entries.entrySet()) {
            Object value = entry.getValue();
            if (value instanceof AttrList inner && copy.get(entry.getKey()) instanceof AttrList base) {
                value = base.merge(inner);
            }
            copy.put(entry.getKey(), value);
        }
        return new AttrList(copy);
    }

    /** Tells whether every attribute of the pattern is here with an equal value. A nested list is a pattern in turn. */
    public boolean matches(AttrList pattern) {
        for (var entry : pattern.entries.entrySet()) {
            Object actual = entries.get(entry.getKey());
            boolean same = entry.getValue() instanceof AttrList inner
                    ? actual instanceof AttrList nested && nested.matches(inner)
                    : entry.getValue().equals(actual);
            if (!same) {
                return false;
            }
        }
        return true;
    }

    /** Returns the names, in order. */
    public Set<String> names() {
        return entries.keySet();
    }

    /** Tells whether the attribute is set. */
    public boolean has(String name) {
        return entries.containsKey(name);
    }

    /** Tells whether the attribute is set. A default does not count. */
    public boolean has(Key<?> key) {
        return has(key.name());
    }

    /** Tells whether no attribute is set. */
    public boolean isEmpty() {
        return entries.isEmpty();
    }

    /** Returns an attribute's value as it is stored. */
    public Optional<Object> value(String name) {
        return Optional.ofNullable(entries.get(name));
    }

    /** Returns an attribute's typed value if it is set. The key's default is not used. */
    public <T> Optional<T> find(Key<T> key) {
        Object value = entries.get(key.name());
        return value == null ? Optional.empty() : Optional.of(key.decode(value));
    }

    /** Returns an attribute's typed value, or else the key's default. With neither, it throws. */
    public <T> T get(Key<T> key) {
        Object value = entries.get(key.name());
        if (value != null) {
            return key.decode(value);
        }
        return key.defaultValue()
                .orElseThrow(() -> new AttrException(
                        "attribute '" + key.name() + "' is required; set it with " + key.name() + "=VALUE"));
    }

    /** Checks that every attribute has a known key which accepts its value. An error suggests the nearest name. */
    public void validate(Collection<? extends Key<?>> known) {
        List<String> knownNames = new ArrayList<>();
        for (Key<?> key : known) {
            knownNames.add(key.name());
        }
        for (String name : names()) {
            if (!knownNames.contains(name)) {
                throw new AttrException("unknown attribute '" + name + "'; " + Suggestions.advise(name, knownNames));
            }
        }
        for (Key<?> key : known) {
            find(key);
        }
    }

    /** Returns one JSON object on one line. */
    public String toJson() {
        return JsonForm.write(this);
    }

    /** Returns the binary form, which marks its own end. It holds at most 65,536 values, counting nested ones. */
    public byte[] toBytes() {
        return BinaryForm.write(this);
    }

    /** Returns the text form, on one line, which {@link #parse} turns back into an equal list. */
    @Override
    public String toString() {
        return TextPrinter.print(this);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AttrList that && entries.equals(that.entries);
    }

    @Override
    public int hashCode() {
        return entries.hashCode();
    }

    Map<String, Object> entries() {
        return entries;
    }
}
