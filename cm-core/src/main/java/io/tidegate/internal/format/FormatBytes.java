package io.tidegate.internal.format;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The layout of a format: a count of fields, then each one's name and type. An instance lives within one call. */
final class FormatBytes {
    /** No format within the limits of {@link Format} is longer. */
    private static final int MAX_BYTES = 1 << 20;

    /** A kind's code is its index here plus one, so this list only ever grows at its end. */
    private static final List<Kind> KINDS = List.of(
            Kind.BOOLEAN,
            Kind.BYTE,
            Kind.SHORT,
            Kind.CHAR,
            Kind.INT,
            Kind.LONG,
            Kind.FLOAT,
            Kind.DOUBLE,
            Kind.STRING,
            Kind.INSTANT,
            Kind.DURATION,
            Kind.UUID,
            Kind.BLOCK,
            Kind.LIST,
            Kind.MAP,
            Kind.RECORD,
            Kind.ANY,
            Kind.BIG_INTEGER,
            Kind.BIG_DECIMAL);

    private static final int NULLABLE = 0x80;
    private static final int MAX_FIELDS = 16_384;

    /** The code of a record that has been begun already, whose number follows. */
    private static final int REFERENCE = 0xFF;

    /** Records are numbered from 0 as they begin. Only recursive ones are referred to. */
    private final IdentityHashMap<Format, Integer> numbers = new IdentityHashMap<>();

    private final List<Format.@Nullable Builder> builders = new ArrayList<>();
    private int written;

    private FormatBytes() {}

    static byte[] write(Format format) {
        var sink = new ByteSink();
        sink.start(0, -1, null);
        new FormatBytes().write(format, sink, ByteBuffer.allocate(0));
        byte[] bytes = new byte[(int) sink.position()];
        sink.start(0, bytes.length, null);
        ByteBuffer out = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        new FormatBytes().write(format, sink, out);
        if (isRecursive(format)) {
            // A part of a recursive format spells out all that it refers to, so it can be deeper than the whole.
            try {
                read(out, 0, bytes.length);
            } catch (MalformedException e) {
                throw new FormatException("the format cannot be sent: " + e.getMessage(), e);
            }
        }
        return bytes;
    }

    private static boolean isRecursive(Format format) {
        return IntStream.range(0, format.size()).anyMatch(i -> format.type(i).isRecursive());
    }

    private void write(Format format, ByteSink sink, ByteBuffer out) {
        if (isRecursive(format)) {
            numbers.put(format, written);
        }
        written++;
        sink.putInt(out, format.isSealed() ? -format.size() : format.size());
        for (int i = 0; i < format.size(); i++) {
            TextCodec.CODEC.write(sink, out, format.name(i));
            write(format.type(i), sink, out);
        }
    }

    private void write(Format.Type type, ByteSink sink, ByteBuffer out) {
        Integer number = type.kind() == Kind.RECORD ? numbers.get(type.format()) : null;
        if (number != null) {
            sink.putByte(out, REFERENCE);
            sink.putInt(out, number);
            return;
        }
        sink.putByte(out, (KINDS.indexOf(type.kind()) + 1) | (type.isNullable() ? NULLABLE : 0));
        if (type.kind() == Kind.RECORD) {
            write(type.format(), sink, out);
        } else if (type.kind() == Kind.MAP) {
            write(type.key(), sink, out);
            write(type.element(), sink, out);
        } else if (type.kind() == Kind.LIST) {
            write(type.element(), sink, out);
        }
    }

    static Format read(ByteBuffer in, int at, int end) {
        if (end - at > MAX_BYTES) {
            throw new MalformedException("a format has " + (end - at) + " bytes, and may have " + MAX_BYTES);
        }
        var source = new ByteSource();
        source.start(at, end, List.of());
        try {
            Format format = new FormatBytes().readFormat(source, in);
            source.finish();
            return format;
        } catch (FormatException e) {
            throw new MalformedException("a format is not valid: " + Conversion.brief(e.getMessage()));
        }
    }

    private Format readFormat(ByteSource source, ByteBuffer in) {
        int signed = source.getInt(in);
        long count = Math.abs((long) signed);
        if (count > MAX_FIELDS) {
            throw new MalformedException("a format has " + count + " fields, and may have 0 to " + MAX_FIELDS);
        }
        Format.Builder format = Format.builder();
        int number = builders.size();
        builders.add(format);
        for (int i = 0; i < count; i++) {
            format.add(Any.getKey(source, in), readType(source, in));
        }
        Format built = signed < 0 ? format.buildSealed() : format.build();
        if (!isRecursive(built)) {
            builders.set(number, null);
        }
        return built;
    }

    private Format.Type readType(ByteSource source, ByteBuffer in) {
        int code = source.getByte(in) & 0xFF;
        if (code == REFERENCE) {
            int number = source.getInt(in);
            Format.Builder begun = number < 0 || number >= builders.size() ? null : builders.get(number);
            if (begun == null) {
                throw new MalformedException("a format refers to record " + number + ", which is not a recursive one");
            }
            return begun.self();
        }
        int index = (code & ~NULLABLE) - 1;
        if (index < 0 || index >= KINDS.size()) {
            throw new MalformedException("a format has the unknown type code " + code + "; the peer may be newer");
        }
        source.descend();
        Format.Type type = switch (KINDS.get(index)) {
            case RECORD -> Format.Type.recordOf(readFormat(source, in));
            case MAP -> Format.Type.mapOf(readType(source, in), readType(source, in));
            case LIST -> Format.Type.listOf(readType(source, in));
            default -> Format.Type.of(KINDS.get(index));
        };
        source.ascend();
        if (code < NULLABLE && type.isNullable()) {
            throw new MalformedException("a format has the type code " + code + ", which lacks its nullable bit");
        }
        return code < NULLABLE ? type : type.orNull();
    }
}
