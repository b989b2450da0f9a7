package io.tidegate.internal.format;

import io.tidegate.Block;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.internal.base.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** Reads one field of encoded events, and nothing else of them. One thread at a time uses it. */
public final class KeyField implements Decoder<Object> {
    /** The key of an event whose field is null, or which has no such field. */
    private static final Object NONE = new Object();

    private final ByteSource source = new ByteSource();
    private final ValueReader reader;

    public KeyField(Format format, String field) {
        reader = reader(format, field);
        source.ignoresBlocks = true;
    }

    /** Throws {@link FormatException} unless every event of a format has the field, and that can be a key. */
    public static void check(Format format, String field, String stream) {
        int index = format.indexOf(field);
        if (format.isSealed()) {
            IntStream.range(0, format.size()).forEach(i -> check(format.type(i).format(), field, stream));
        } else if (index < 0) {
            throw new FormatException(Text.printable("stream " + stream + " has key=" + field
                    + ", but an event of it has no such field: " + Conversion.brief(format)));
        } else if (!canBeKey(format.type(index))) {
            throw new FormatException(Text.printable("stream " + stream + " has key=" + field + ", which is a "
                    + format.type(index) + "; a key cannot be a list, a map or a block"));
        }
    }

    /** Returns the key. Whole numbers are equal whatever their width, which JSON leaves open. */
    @Override
    public Object decode(ByteBuffer in, int at, int end, List<Block> blocks) {
        source.start(at, end, blocks);
        Object key = reader.read(source, in);
        boolean narrow = key instanceof Integer || key instanceof Short || key instanceof Byte;
        return key == null ? NONE : narrow ? (Object) ((Number) key).longValue() : key;
    }

    private static boolean canBeKey(Format.Type type) {
        return switch (type.kind()) {
            case LIST, MAP, BLOCK -> false;
            case RECORD -> !Codecs.holdsBlocks(type.format());
            default -> true;
        };
    }

    private static ValueReader reader(Format format, String field) {
        int index = format.indexOf(field);
        if (format.isSealed()) {
            List<ValueReader> variants = IntStream.range(0, format.size())
                    .mapToObj(i -> reader(format.type(i).format(), field))
                    .toList();
            return (source, in) ->
                    variants.get(source.getVariant(in, variants.size())).read(source, in);
        } else if (index < 0 || !canBeKey(format.type(index))) {
            return (source, in) -> null;
        }
        ValueReader value = Dynamic.reader(format.type(index), field, new Recursion.Readers());
        return (source, in) -> {
            Layout.skipFields(format, 0, index, source, in);
            return value.read(source, in);
        };
    }
}
