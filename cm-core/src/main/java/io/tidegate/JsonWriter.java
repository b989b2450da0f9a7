package io.tidegate;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Prints a dynamic event as JSON in UTF-8. Unlike a general generator it costs next to nothing to set up for each
 * line, and streams a block of any length. An instance lives within one call.
 */
final class JsonWriter {
    private static final int MAX_BUFFER = 8192;

    /** A multiple of three, so that only the last piece of base64 is padded. */
    private static final int BASE64_PIECE = 3 * 4096;

    private final OutputStream out;
    private byte[] buffer = new byte[256];
    private int count;

    private JsonWriter(OutputStream out) {
        this.out = out;
    }

    static void write(Object value, OutputStream out) throws IOException {
        var writer = new JsonWriter(out);
        writer.value(value);
        writer.drain();
    }

    static String text(Object value) {
        var bytes = new ByteArrayOutputStream(128);
        try {
            write(value, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toString(StandardCharsets.UTF_8);
    }

    private void value(@Nullable Object value) throws IOException {
        if (value instanceof String text) {
            string(text);
        } else if (value instanceof Double number && Double.isFinite(number)) {
            decimal(NumberOutput.toString(number.doubleValue(), true));
        } else if (value instanceof Float number && Float.isFinite(number)) {
            decimal(NumberOutput.toString(number.floatValue(), true));
        } else if (value instanceof Double || value instanceof Float) {
            string(value.toString());
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            ascii(String.valueOf(value));
        } else if (value instanceof DynamicEvent event) {
            put('{');
            for (int i = 0; i < event.format().size(); i++) {
                member(i, event.format().name(i), event.value(i));
            }
            put('}');
        } else if (value instanceof byte[] bytes) {
            base64(bytes);
        } else if (value.getClass().isArray() || value instanceof List) {
            array(value);
        } else if (value instanceof Map<?, ?> map) {
            object(map);
        } else if (value instanceof Block block) {
            base64(block);
        } else {
            string(value.toString());
        }
    }

    private void array(Object value) throws IOException {
        int length = value instanceof List<?> list ? list.size() : Array.getLength(value);
        put('[');
        for (int i = 0; i < length; i++) {
            if (i > 0) {
                put(',');
            }
            value(value instanceof List<?> list ? list.get(i) : Array.get(value, i));
        }
        put(']');
    }

    private void object(Map<?, ?> map) throws IOException {
        put('{');
        int index = 0;
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            Object key = entry.getKey();
            member(index++, key instanceof DynamicEvent event ? text(event) : String.valueOf(key), entry.getValue());
        }
        put('}');
    }

    private void member(int index, String name, @Nullable Object value) throws IOException {
        if (index > 0) {
            put(',');
        }
        string(name);
        put(':');
        value(value);
    }

    /** Java turns to exponents at 10^7 and 10^-3, where most writers of JSON still print plain digits. */
    private void decimal(String shortest) throws IOException {
        int mark = shortest.indexOf('E');
        int exponent = mark < 0 ? 0 : Integer.parseInt(shortest, mark + 1, shortest.length(), 10);
        if (mark < 0 || exponent < -6 || exponent > 20) {
            ascii(shortest);
            return;
        }
        BigDecimal number = new BigDecimal(shortest).stripTrailingZeros();
        ascii(number.toPlainString());
        if (number.scale() <= 0) {
            ascii(".0");
        }
    }

    private void string(String text) throws IOException {
        put('"');
        int i = 0;
        while (i < text.length()) {
            int c = text.codePointAt(i);
            i += Character.charCount(c);
            if (c < ' ' || c == '"' || c == '\\' || Character.MIN_SURROGATE == (c & ~0x7FF)) {
                escape((char) c);
            } else if (c < 0x80) {
                put(c);
            } else {
                int following = c < 0x800 ? 1 : c < 0x10000 ? 2 : 3;
                put((0xFF80 >> following) | (c >> (6 * following)));
                for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
                    put(0x80 | ((c >> shift) & 0x3F));
                }
            }
        }
        put('"');
    }

    private void escape(char c) throws IOException {
        int known = "\"\\\b\f\n\r\t".indexOf(c);
        put('\\');
        if (known >= 0) {
            put("\"\\bfnrt".charAt(known));
        } else {
            put('u');
            ascii(HexFormat.of().toHexDigits(c));
        }
    }

    private void base64(byte[] bytes) throws IOException {
        put('"');
        drain();
        for (long at = 0; at < bytes.length; at += BASE64_PIECE) {
            int end = (int) Math.min(at + BASE64_PIECE, bytes.length);
            out.write(Base64.getEncoder().encode(Arrays.copyOfRange(bytes, (int) at, end)));
        }
        put('"');
    }

    private void base64(Block block) throws IOException {
        put('"');
        drain();
        for (long at = 0; at < block.length(); at += BASE64_PIECE) {
            byte[] piece = new byte[(int) Math.min(BASE64_PIECE, block.length() - at)];
            block.get(at, piece);
            out.write(Base64.getEncoder().encode(piece));
        }
        put('"');
    }

    private void ascii(String text) throws IOException {
        for (int i = 0; i < text.length(); i++) {
            put(text.charAt(i));
        }
    }

    private void put(int b) throws IOException {
        if (count == buffer.length) {
            if (count < MAX_BUFFER) {
                buffer = Arrays.copyOf(buffer, count * 2);
            } else {
                drain();
            }
        }
        buffer[count++] = (byte) b;
    }

    private void drain() throws IOException {
        out.write(buffer, 0, count);
        count = 0;
    }
}
