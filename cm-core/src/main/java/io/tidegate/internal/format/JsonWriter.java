package io.tidegate.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints a dynamic event as JSON in UTF-8. An instance lives within one call. */
public final class JsonWriter {
    /** A multiple of three, so that only the last piece of base64 is padded. */
    private static final int BASE64_PIECE = 3 * 4096;

    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .build();

    private final JsonGenerator json;
    private final OutputStream out;

    private JsonWriter(JsonGenerator json, OutputStream out) {
        this.json = json;
        this.out = out;
    }

    public static void write(DynamicEvent event, OutputStream out) throws IOException {
        try (JsonGenerator json = FACTORY.createGenerator(out)) {
            new JsonWriter(json, out).event(event);
        }
    }

    public static String text(DynamicEvent event) {
        var bytes = new ByteArrayOutputStream(128);
        try {
            write(event, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toString(StandardCharsets.UTF_8);
    }

    private void event(DynamicEvent event) throws IOException {
        json.writeStartObject();
        @Nullable Object[] values = ApiAccess.values(event);
        for (int i = 0; i < values.length; i++) {
            if (values[i] != null || !event.format().isSealed()) {
                json.writeFieldName(event.format().name(i));
                value(values[i]);
            }
        }
        json.writeEndObject();
    }

    private void value(@Nullable Object value) throws IOException {
        if (value == null) {
            json.writeNull();
        } else if (value instanceof String text) {
            json.writeString(text);
        } else if (value instanceof Number number) {
            number(number);
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value instanceof DynamicEvent event) {
            event(event);
        } else if (value instanceof byte[] bytes) {
            json.writeBinary(bytes);
        } else if (value.getClass().isArray() || value instanceof List) {
            array(value);
        } else if (value instanceof Map<?, ?> map) {
            object(map);
        } else if (value instanceof Block block) {
            base64(block);
        } else {
            json.writeString(value.toString());
        }
    }

    private void number(Number value) throws IOException {
        if (value instanceof Double number && Double.isFinite(number)) {
            json.writeNumber(plain(NumberOutput.toString(number.doubleValue(), true)));
        } else if (value instanceof Float number && Float.isFinite(number)) {
            json.writeNumber(plain(NumberOutput.toString(number.floatValue(), true)));
        } else if (value instanceof Double || value instanceof Float) {
            json.writeString(value.toString());
        } else if (value instanceof BigInteger || value instanceof BigDecimal) {
            json.writeNumber(value.toString());
        } else {
            json.writeNumber(value.longValue());
        }
    }

    /** Java turns to exponents at 10^7 and 10^-3, where most writers of JSON still print plain digits. */
    private static String plain(String shortest) {
        int mark = shortest.indexOf('E');
        int exponent = mark < 0 ? 0 : Integer.parseInt(shortest, mark + 1, shortest.length(), 10);
        if (mark < 0 || exponent < -6 || exponent > 20) {
            return shortest;
        }
        BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
        return number.scale() <= 0 ? number.toPlainString() + ".0" : number.toPlainString();
    }

    private void array(Object value) throws IOException {
        int length = value instanceof List<?> list ? list.size() : Array.getLength(value);
        json.writeStartArray();
        for (int i = 0; i < length; i++) {
            value(value instanceof List<?> list ? list.get(i) : Array.get(value, i));
        }
        json.writeEndArray();
    }

    private void object(Map<?, ?> map) throws IOException {
        json.writeStartObject();
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = entry.getKey();
            json.writeFieldName(key instanceof DynamicEvent event ? text(event) : String.valueOf(key));
            value(entry.getValue());
        }
        json.writeEndObject();
    }

    /** A block may be longer than any array, so it goes to the stream piece by piece. */
    private void base64(Block block) throws IOException {
        json.writeRawValue("\"");
        json.flush();
        for (long at = 0; at < block.length(); at += BASE64_PIECE) {
            byte[] piece = new byte[(int) Math.min(BASE64_PIECE, block.length() - at)];
            block.get(at, piece);
            out.write(Base64.getEncoder().encode(piece));
        }
        json.writeRaw('"');
    }
}
