package io.tidegate.internal.codec;

import io.tidegate.FormatException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Finds an enum's constant by the bytes of its name, with no string made. Immutable. */
final class EnumReader implements ValueReader {
    private final Target target;
    private final byte[][] names;
    private final Object[] constants;

    EnumReader(Target target) {
        this.target = target;
        Map<byte[], Object> sorted = new TreeMap<>(Arrays::compare);
        for (Object constant : target.raw().getEnumConstants()) {
            sorted.put(((Enum<?>) constant).name().getBytes(StandardCharsets.UTF_8), constant);
        }
        names = sorted.keySet().toArray(new byte[0][]);
        constants = sorted.values().toArray();
    }

    @Override
    public @Nullable Object read(Source source, ByteBuffer in) {
        int length = source.getCount(in, 1);
        if (length == Layout.NULL) {
            return null;
        }
        byte[] name = Text.copy(source, in, length);
        int index = indexOf(name, length);
        if (index < 0) {
            throw unknown(Text.decode(name, length, source.scratch));
        }
        return constants[index];
    }

    Object named(String name) {
        byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
        int index = indexOf(bytes, bytes.length);
        if (index < 0) {
            throw unknown(name);
        }
        return constants[index];
    }

    private int indexOf(byte[] name, int length) {
        int low = 0;
        int high = names.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compare(names[middle], 0, names[middle].length, name, 0, length);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }

    private FormatException unknown(String name) {
        String known = Conversion.brief(Arrays.asList(constants));
        return target.unfit(name, "its constants are " + known + "; add this one, or read the field as a String");
    }
}
