package io.tidegate.attr;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The binary form. An instance serves one call, on its caller's thread. Numbers are little-endian.
 *
 * <pre>
 * attributes = u32 count, then count times (text name, value)
 * text       = u32 length, then that many bytes of UTF-8
 * value      = u8 tag, then  0 false: nothing   1 true: nothing   2 integer: i64   3 real: f64
 *                            4 text             5 list: u32 count, then count values      6 attributes
 * </pre>
 */
final class BinaryForm {
    /** A byte on the wire can become tens of bytes of objects, so the buffer's size alone is too loose a bound. */
    private static final int MAX_VALUES = 1 << 16;

    private static final byte FALSE = 0;
    private static final byte TRUE = 1;
    private static final byte INTEGER = 2;
    private static final byte REAL = 3;
    private static final byte TEXT = 4;
    private static final byte LIST = 5;
    private static final byte ATTRIBUTES = 6;

    private int values;

    private BinaryForm() {}

    static byte[] write(AttrList list) {
        var out = new ByteArrayOutputStream();
        new BinaryForm().writeAttributes(list, out);
        return out.toByteArray();
    }

    static AttrList read(ByteBuffer buffer) {
        ByteBuffer in = buffer.slice().order(ByteOrder.LITTLE_ENDIAN);
        try {
            AttrList list = new BinaryForm().readAttributes(in, 1);
            buffer.position(buffer.position() + in.position());
            return list;
        } catch (BufferUnderflowException e) {
            throw malformed(in, "the bytes end before the list does");
        } catch (CharacterCodingException e) {
            throw malformed(in, "text is not UTF-8");
        } catch (AttrException e) {
            throw malformed(in, String.valueOf(e.getMessage()));
        }
    }

    private void writeAttributes(AttrList list, ByteArrayOutputStream out) {
        writeNumber(list.entries().size(), Integer.BYTES, out);
        for (var entry : list.entries().entrySet()) {
            writeText(entry.getKey(), out);
            writeValue(entry.getValue(), out);
        }
    }

    private AttrList readAttributes(ByteBuffer in, int depth) throws CharacterCodingException {
        Map<String, Object> entries = new LinkedHashMap<>();
        for (int left = readCount(in); left > 0; left--) {
            String name = Values.checkName(readText(in));
            if (entries.put(name, readValue(in, name, depth)) != null) {
                throw new AttrException("'" + name + "' is set twice");
            }
        }
        return new AttrList(entries);
    }

    private void writeValue(Object value, ByteArrayOutputStream out) {
        countValue();
        if (value instanceof Boolean flag) {
            out.write(flag ? TRUE : FALSE);
        } else if (value instanceof Long whole) {
            out.write(INTEGER);
            writeNumber(whole, Long.BYTES, out);
        } else if (value instanceof Double real) {
            out.write(REAL);
            writeNumber(Double.doubleToLongBits(real), Long.BYTES, out);
        } else if (value instanceof String text) {
            out.write(TEXT);
            writeText(text, out);
        } else if (value instanceof List<?> items) {
            out.write(LIST);
            writeNumber(items.size(), Integer.BYTES, out);
            for (Object item : items) {
                writeValue(item, out);
            }
        } else {
            out.write(ATTRIBUTES);
            writeAttributes((AttrList) value, out);
        }
    }

    private Object readValue(ByteBuffer in, String name, int depth) throws CharacterCodingException {
        countValue();
        if (depth > Values.MAX_DEPTH) {
            throw new AttrException(Values.TOO_DEEP);
        }
        byte tag = in.get();
        return switch (tag) {
            case FALSE, TRUE -> tag == TRUE;
            case INTEGER -> in.getLong();
            case REAL -> Values.normalize(name, in.getDouble(), depth);
            case TEXT -> readText(in);
            case LIST -> {
                List<Object> items = new ArrayList<>();
                for (int left = readCount(in); left > 0; left--) {
                    items.add(readValue(in, name, depth + 1));
                }
                yield List.copyOf(items);
            }
            case ATTRIBUTES -> readAttributes(in, depth + 1);
            default -> throw new AttrException("'" + name + "' has the unknown type " + Byte.toUnsignedInt(tag));
        };
    }

    private static void writeText(String text, ByteArrayOutputStream out) {
        byte[] bytes = text.getBytes(UTF_8);
        writeNumber(bytes.length, Integer.BYTES, out);
        out.writeBytes(bytes);
    }

    private static String readText(ByteBuffer in) throws CharacterCodingException {
        int length = readCount(in);
        String text = UTF_8.newDecoder().decode(in.slice(in.position(), length)).toString();
        in.position(in.position() + length);
        return text;
    }

    private static void writeNumber(long number, int bytes, ByteArrayOutputStream out) {
        for (int i = 0; i < bytes; i++) {
            out.write((int) (number >>> (Byte.SIZE * i)));
        }
    }

    private static int readCount(ByteBuffer in) {
        long count = Integer.toUnsignedLong(in.getInt());
        if (count > in.remaining()) {
            throw new AttrException("a count of " + count + " exceeds the " + in.remaining() + " bytes left");
        }
        return (int) count;
    }

    private void countValue() {
        if (++values > MAX_VALUES) {
            throw new AttrException("an attribute list in binary form holds at most " + MAX_VALUES + " values");
        }
    }

    private static AttrException malformed(ByteBuffer in, String problem) {
        return new AttrException("bad binary attributes at byte " + in.position() + ": " + problem);
    }
}
