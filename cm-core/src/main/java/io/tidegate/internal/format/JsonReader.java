package io.tidegate.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import io.tidegate.internal.base.Extent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Parses one JSON object into a dynamic event, and infers its format. An instance lives within one call. */
public final class JsonReader {
    private static final int MAX_NUMBER_CHARS = 10_000;

    /** A decimal of this many digits or fewer comes back unchanged from a normal double. */
    static final int SAFE_DIGITS = 15;

    // The limits that matter are checked here, in the project's own words.
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private static final Format.Type BOOLEAN = Format.Type.of(Kind.BOOLEAN);
    private static final Format.Type LONG = Format.Type.of(Kind.LONG);
    private static final Format.Type DOUBLE = Format.Type.of(Kind.DOUBLE);
    private static final Format.Type STRING = Format.Type.of(Kind.STRING);
    private static final Format.Type ANY = Format.Type.of(Kind.ANY);

    /** The format of the text that any thread parsed last. It is only a guess at the next, so races do no harm. */
    private static volatile @Nullable Format recent;

    private final JsonParser parser;
    private final JsonErrors errors;

    /** The type of the value that was read last. */
    private Format.Type type = ANY;

    private JsonReader(JsonParser parser, JsonErrors errors) {
        this.parser = parser;
        this.errors = errors;
    }

    /** Decodes first, as Jackson would let some invalid UTF-8 through, and would count columns in bytes. */
    public static DynamicEvent read(byte[] utf8, int offset, int length) {
        char[] text = new char[length];
        int bits = 0;
        for (int i = 0; i < length; i++) {
            bits |= utf8[offset + i];
            text[i] = (char) utf8[offset + i];
        }
        if (bits >= 0) {
            return read(text, length);
        }
        CharBuffer chars = CharBuffer.wrap(text);
        if (StandardCharsets.UTF_8
                .newDecoder()
                .decode(ByteBuffer.wrap(utf8, offset, length), chars, true)
                .isError()) {
            throw new JsonErrors(text, length).at(chars.position(), "the bytes are not UTF-8; save the text as UTF-8");
        }
        return read(text, chars.position());
    }

    public static DynamicEvent read(char[] text, int length) {
        Format guess = recent;
        DynamicEvent event = guess == null ? null : RepeatedJson.read(guess, text, length);
        if (event == null) {
            event = parse(text, length);
            if (!event.format().equals(guess)) {
                recent = event.format();
            }
        }
        return event;
    }

    static DynamicEvent parse(char[] text, int length) {
        var errors = new JsonErrors(text, length);
        try (JsonParser parser = FACTORY.createParser(text, 0, length)) {
            errors.requireObject();
            parser.nextToken();
            Object event = new JsonReader(parser, errors).object(1);
            errors.requireEnd(parser.currentTokenLocation().getCharOffset() + 1);
            return (DynamicEvent) event;
        } catch (JsonProcessingException e) {
            throw errors.explain(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private @Nullable Object value(JsonToken token, int depth) throws IOException {
        return switch (token) {
            case START_OBJECT -> object(deeper(depth));
            case START_ARRAY -> array(deeper(depth));
            case VALUE_STRING -> typed(STRING, parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> number(token);
            case VALUE_TRUE, VALUE_FALSE -> typed(BOOLEAN, token == JsonToken.VALUE_TRUE);
            default -> {
                type = ANY;
                yield null;
            }
        };
    }

    private Object typed(Format.Type found, Object value) {
        type = found;
        return value;
    }

    private int deeper(int depth) {
        if (depth == Layout.MAX_DEPTH) {
            throw error("objects and arrays nest more than " + Layout.MAX_DEPTH + " levels deep");
        }
        return depth + 1;
    }

    private Object number(JsonToken token) throws IOException {
        int length = parser.getTextLength();
        if (length > MAX_NUMBER_CHARS) {
            throw error("a number is longer than " + MAX_NUMBER_CHARS + " characters; put it in quotes");
        }
        if (token == JsonToken.VALUE_NUMBER_INT) {
            if (parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER) {
                return typed(ANY, parser.getBigIntegerValue());
            }
            long value = parser.getLongValue();
            return value == 0 && length > 1 ? typed(DOUBLE, -0.0) : typed(LONG, value);
        }
        double value = parser.getDoubleValue();
        boolean finite = Double.isFinite(value);
        // One character of such a number is its point or its E.
        if (finite && length <= SAFE_DIGITS + 1 && Math.abs(value) >= Double.MIN_NORMAL) {
            return typed(DOUBLE, value);
        }
        BigDecimal exact;
        try {
            exact = new BigDecimal(parser.getTextCharacters(), parser.getTextOffset(), length);
        } catch (NumberFormatException e) {
            throw error("a number's exponent is too large; put it in quotes");
        }
        return finite && exact.compareTo(new BigDecimal(NumberOutput.toString(value, true))) == 0
                ? typed(DOUBLE, value)
                : typed(ANY, exact);
    }

    private Object object(int depth) throws IOException {
        String[] names = new String[8];
        Format.Type[] types = new Format.Type[8];
        @Nullable Object[] values = new Object[8];
        Set<String> seen = null;
        int count = 0;
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (count == names.length) {
                names = Arrays.copyOf(names, count * 2);
                types = Arrays.copyOf(types, count * 2);
                values = Arrays.copyOf(values, count * 2);
                if (count == 32) {
                    seen = new HashSet<>(Arrays.asList(names).subList(0, count));
                }
            }
            if (seen == null ? contains(names, count, name) : !seen.add(name)) {
                throw error("the key \"" + name + "\" appears twice in one object");
            }
            names[count] = name;
            values[count] = value(parser.nextToken(), depth);
            types[count++] = type;
        }
        Format.Type shape = Shapes.find(names, types, count);
        if (shape == null && !Shapes.extent(names, types, count).fits(1)) {
            return oversized(names, types, values, count, depth);
        }
        return event(shape == null ? Shapes.add(names, types, count) : shape, values);
    }

    private static boolean contains(String[] names, int count, String name) {
        for (int i = 0; i < count; i++) {
            if (names[i].hashCode() == name.hashCode() && names[i].equals(name)) {
                return true;
            }
        }
        return false;
    }

    private Object event(Format.Type shape, @Nullable Object[] values) {
        Format format = shape.format();
        return typed(shape, ApiAccess.event(format, Arrays.copyOf(values, format.size())));
    }

    /** What is too large or deep for a format to describe travels as {@code any}, which describes itself. */
    private Object oversized(String[] names, Format.Type[] types, @Nullable Object[] values, int count, int depth) {
        for (int i = 0; i < count; i++) {
            if (ApiAccess.extent(types[i]).depth() > 1) {
                values[i] = ValueChecks.any(values[i], names[i], 0);
                types[i] = ANY;
            }
        }
        if (Shapes.extent(names, types, count).fits(1)) {
            Format.Type shape = Shapes.find(names, types, count);
            return event(shape == null ? Shapes.add(names, types, count) : shape, values);
        } else if (depth == 1) {
            throw error("the outermost object has " + count + " keys, and may have " + (Extent.MAX_TYPES - 1) + " with "
                    + Extent.MAX_NAME_CHARS + " characters in all; nest it under one key");
        }
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        for (int i = 0; i < count; i++) {
            map.put(names[i], values[i]);
        }
        return typed(ANY, Collections.unmodifiableMap(map));
    }

    private Object array(int depth) throws IOException {
        List<@Nullable Object> values = new ArrayList<>();
        Format.Type common = ANY;
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_ARRAY; token = parser.nextToken()) {
            values.add(value(token, depth));
            common = values.size() == 1 || common.equals(type) ? type : ANY;
        }
        Format.Type list = Format.Type.listOf(ApiAccess.extent(common).fits(1) ? common : ANY);
        if (list.element().kind() == Kind.ANY) {
            values.replaceAll(value -> ValueChecks.any(value, "", 0));
        }
        return typed(
                list, common.isNullable() ? Collections.unmodifiableList(values) : Containers.unbox(common, values));
    }

    private FormatException error(String cause) {
        return errors.at(parser.currentTokenLocation().getCharOffset(), cause);
    }
}
