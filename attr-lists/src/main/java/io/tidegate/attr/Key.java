package io.tidegate.attr;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An attribute's name, its type and perhaps a default. Immutable, and so safe to share between threads.
 *
 * <pre>{@code
 * static final Key<Long> QUEUE = Key.size("queue").withDefault(4L << 20);
 * long bytes = AttrList.parse("queue=16MiB").get(QUEUE);
 * }</pre>
 *
 * @param <T> the type that the attribute is read as
 */
public final class Key<T> {
    private final String name;
    private final Function<Object, T> decoder;
    private final Function<T, Object> encoder;
    private final @Nullable T fallback;

    private Key(String name, Function<Object, T> decoder, Function<T, Object> encoder, @Nullable T fallback) {
        this.name = Values.checkName(name);
        this.decoder = decoder;
        this.encoder = encoder;
        this.fallback = fallback;
    }

    /** Returns a key for text. A number or a boolean is read as its text. */
    public static Key<String> text(String name) {
        return scalar(name, text -> text);
    }

    /** Returns a key for {@code true} or {@code false}. */
    public static Key<Boolean> bool(String name) {
        return scalar(name, text -> switch (text) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new AttrException("expected true or false");
        });
    }

    /** Returns a key for a whole number from {@code min} to {@code max}, both included. */
    public static Key<Long> integer(String name, long min, long max) {
        if (min > max) {
            throw new IllegalArgumentException("key '" + name + "' has the empty range " + min + " to " + max);
        }
        return scalar(name, text -> parseInteger(text, min, max));
    }

    /** Returns a key for a number of bytes, as {@link Units#parseSize} reads it. */
    public static Key<Long> size(String name) {
        return scalar(name, Units::parseSize);
    }

    /** Returns a key for a duration, as {@link Units#parseDuration} reads it. */
    public static Key<Duration> duration(String name) {
        return scalar(name, Units::parseDuration);
    }

    /** Returns a key for a path, which need not exist. */
    public static Key<Path> path(String name) {
        return scalar(name, text -> {
            if (text.isEmpty()) {
                throw new AttrException("expected a path");
            }
            return Path.of(text);
        });
    }

    /** Returns a key for one of an enum's constants. {@code DROP_OLDEST} is written {@code drop-oldest}. */
    public static <E extends Enum<E>> Key<E> choice(String name, Class<E> type) {
        Map<String, E> choices = new LinkedHashMap<>();
        for (E constant : type.getEnumConstants()) {
            choices.put(Values.nameOf(constant), constant);
        }
        return scalar(name, text -> {
            E chosen = choices.get(text);
            if (chosen == null) {
                throw new AttrException(Suggestions.advise(text, choices.keySet()));
            }
            return chosen;
        });
    }

    /** Returns a key for a nested attribute list. */
    public static Key<AttrList> nested(String name) {
        return new Key<>(name, Key::asNested, value -> value, null);
    }

    /**
     * Returns a key for a type of your own. {@link AttrList#with(Key, Object)} stores a value's {@code toString()}.
     *
     * @param parser reads the text, or throws {@link IllegalArgumentException} with the reason; any thread may call it
     */
    public static <T> Key<T> of(String name, Function<String, T> parser) {
        return new Key<>(name, value -> parser.apply(asText(value)), Object::toString, null);
    }

    /**
     * Returns a key of the same name for a list of this type, with no default. It also takes a single value, and text
     * with bars in it, such as the JSON string {@code "a|b"}.
     */
    public Key<List<T>> list() {
        return new Key<>(
                name,
                value -> asItems(value).stream().map(decoder).toList(),
                items -> items.stream().map(encoder).toList(),
                null);
    }

    /** Returns a key that gives this value where the attribute is not set. */
    public Key<T> withDefault(T value) {
        return new Key<>(name, decoder, encoder, value);
    }

    /** Returns the attribute's name. */
    public String name() {
        return name;
    }

    /** Returns the default, if there is one. */
    public Optional<T> defaultValue() {
        return Optional.ofNullable(fallback);
    }

    /** Returns the attribute's name. */
    @Override
    public String toString() {
        return name;
    }

    T decode(Object value) {
        try {
            return decoder.apply(value);
        } catch (IllegalArgumentException e) {
            var error = new AttrException(
                    "bad attribute " + name + "=" + TextPrinter.printValue(value) + ": " + e.getMessage());
            error.initCause(e);
            throw error;
        }
    }

    Object encode(T value) {
        return encoder.apply(value);
    }

    private static <T> Key<T> scalar(String name, Function<String, T> parser) {
        return new Key<>(name, value -> parser.apply(asText(value)), value -> value, null);
    }

    private static long parseInteger(String text, long min, long max) {
        long number;
        try {
            number = Long.parseLong(text);
        } catch (NumberFormatException e) {
            throw outOfRange(min, max);
        }
        if (number < min || number > max) {
            throw outOfRange(min, max);
        }
        return number;
    }

    private static AttrException outOfRange(long min, long max) {
        return new AttrException("expected a whole number from " + min + " to " + max);
    }

    private static String asText(Object value) {
        if (value instanceof List || value instanceof AttrList) {
            throw new AttrException("expected a single value, not a list; quote text that holds '|' or brackets");
        }
        return Values.textOf(value);
    }

    private static AttrList asNested(Object value) {
        if (value instanceof AttrList nested) {
            return nested;
        }
        throw new AttrException("expected attributes in braces, such as {name=value}");
    }

    private static List<?> asItems(Object value) {
        if (value instanceof List<?> items) {
            return items;
        }
        if (!(value instanceof String text)) {
            return List.of(value);
        }
        List<String> items = new ArrayList<>();
        for (String item : text.split("\\|", -1)) {
            if (item.isBlank()) {
                throw new AttrException("expected a value, or several separated by '|', and none of them empty");
            }
            items.add(item.strip());
        }
        return items;
    }
}
