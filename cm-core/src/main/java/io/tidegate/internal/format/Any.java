package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The layout of an {@code any}: a tag, and then the value as the type that the tag stands for. */
enum Any implements ValueWriter, ValueReader {
    CODEC;

    static final int NULL = 0;
    static final int BOOLEAN = 1;
    static final int LONG = 2;
    static final int DOUBLE = 3;
    static final int STRING = 4;
    static final int LIST = 5;
    static final int MAP = 6;
    static final int BIG_INTEGER = 7;
    static final int BIG_DECIMAL = 8;

    static final Format.Type TYPE = Format.Type.of(Kind.ANY);

    /** The types that the tags from BOOLEAN to MAP stand for. */
    private static final List<Format.Type> TAGGED = List.of(
            Format.Type.of(Kind.BOOLEAN),
            Format.Type.of(Kind.LONG),
            Format.Type.of(Kind.DOUBLE),
            Format.Type.of(Kind.STRING),
            Format.Type.listOf(TYPE),
            Format.Type.mapOf(Format.Type.of(Kind.STRING), TYPE));

    static final int MIN_ENTRY_SIZE = Integer.BYTES + 1;

    private static final ValueWriter LIST_WRITER = new Containers.ListWriter(CODEC);
    private static final ValueWriter MAP_WRITER = new Containers.MapWriter(TextCodec.CODEC, CODEC);
    private static final ValueReader LIST_READER = new Containers.ListReader(CODEC, 1);
    private static final ValueReader KEY_READER = new KeyReader();
    private static final ValueReader MAP_READER = new Containers.MapReader(KEY_READER, CODEC, MIN_ENTRY_SIZE, "any");

    static Format.Type typeOf(int tag) {
        return TAGGED.get(tag - BOOLEAN);
    }

    @Override
    public void write(ByteSink sink, ByteBuffer out, @Nullable Object value) {
        if (value == null) {
            sink.putByte(out, NULL);
        } else if (value instanceof String) {
            tagged(STRING, TextCodec.CODEC, sink, out, value);
        } else if (value instanceof Long) {
            tagged(LONG, Scalar.LONG, sink, out, value);
        } else if (value instanceof Double) {
            tagged(DOUBLE, Scalar.DOUBLE, sink, out, value);
        } else if (value instanceof Boolean) {
            tagged(BOOLEAN, Scalar.BOOLEAN, sink, out, value);
        } else if (value instanceof BigInteger) {
            tagged(BIG_INTEGER, BigNumber.INTEGER, sink, out, value);
        } else if (value instanceof BigDecimal) {
            tagged(BIG_DECIMAL, BigNumber.DECIMAL, sink, out, value);
        } else if (value instanceof Map) {
            tagged(MAP, MAP_WRITER, sink, out, value);
        } else {
            tagged(LIST, LIST_WRITER, sink, out, value);
        }
    }

    private static void tagged(int tag, ValueWriter writer, ByteSink sink, ByteBuffer out, Object value) {
        sink.putByte(out, tag);
        writer.write(sink, out, value);
    }

    static int getTag(ByteSource source, ByteBuffer in) {
        int tag = source.getByte(in);
        if (tag < NULL || tag > BIG_DECIMAL) {
            throw new MalformedException("a value has the unknown tag " + tag);
        }
        return tag;
    }

    @Override
    public @Nullable Object read(ByteSource source, ByteBuffer in) {
        return read(getTag(source, in), source, in);
    }

    static @Nullable Object read(int tag, ByteSource source, ByteBuffer in) {
        return switch (tag) {
            case NULL -> null;
            case BOOLEAN -> Scalar.BOOLEAN.read(source, in);
            case LONG -> Scalar.LONG.read(source, in);
            case DOUBLE -> Scalar.DOUBLE.read(source, in);
            case STRING -> TextCodec.CODEC.read(source, in);
            case BIG_INTEGER -> BigNumber.INTEGER.read(source, in);
            case BIG_DECIMAL -> BigNumber.DECIMAL.read(source, in);
            default -> {
                source.descend();
                Object value = (tag == LIST ? LIST_READER : MAP_READER).read(source, in);
                source.ascend();
                yield value;
            }
        };
    }

    static void skip(ByteSource source, ByteBuffer in) {
        int tag = getTag(source, in);
        if (tag == LIST || tag == MAP) {
            source.descend();
            Layout.skip(typeOf(tag), source, in);
            source.ascend();
        } else if (tag >= BIG_INTEGER) {
            (tag == BIG_DECIMAL ? BigNumber.DECIMAL : BigNumber.INTEGER).skip(source, in);
        } else if (tag != NULL) {
            Layout.skip(typeOf(tag), source, in);
        }
    }

    static String getKey(ByteSource source, ByteBuffer in) {
        String key = TextCodec.CODEC.read(source, in);
        if (key == null) {
            throw new MalformedException("a name is null");
        }
        return key;
    }

    private record KeyReader() implements ValueReader {
        @Override
        public Object read(ByteSource source, ByteBuffer in) {
            return getKey(source, in);
        }
    }
}
