package io.tidegate.flink;

import io.tidegate.Block;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the blocks of dynamic events into byte arrays, as a block is only lent. It belongs to one fetcher's thread. */
final class BlockCopier {
    private static final Format.Type BYTES = Format.Type.listOf(Format.Type.of(Format.Kind.BYTE));
    private static final int KEPT_FORMATS = 256;

    /** Each format that was met, with {@code byte[]} for its blocks. */
    private final Map<Format, Format> copied = new HashMap<>();

    DynamicEvent copy(DynamicEvent event) {
        Format format = copied(event.format());
        if (format.equals(event.format())) {
            return event;
        }
        @Nullable Object[] values = new Object[format.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = copyValue(event.get(i));
        }
        return DynamicEvent.of(format, values);
    }

    private @Nullable Object copyValue(@Nullable Object value) {
        if (value instanceof Block block) {
            if (block.length() > Integer.MAX_VALUE - 8) {
                throw new FormatException("a block of " + block.length() + " bytes is too large to enter Flink");
            }
            byte[] bytes = new byte[(int) block.length()];
            block.get(0, bytes);
            return bytes;
        } else if (value instanceof List<?> list) {
            return list.stream().map(this::copyValue).toList();
        } else if (value instanceof Map<?, ?> map) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach((key, element) -> entries.put(key, copyValue(element)));
            return entries;
        }
        return value instanceof DynamicEvent nested ? copy(nested) : value;
    }

    private Format copied(Format format) {
        Format known = copied.get(format);
        if (known == null) {
            Format.Builder fields = Format.builder();
            boolean changed = false;
            for (int i = 0; i < format.size(); i++) {
                changed |= holdsBlock(format.type(i), new HashSet<>());
                fields.add(format.name(i), copied(format.type(i)));
            }
            known = !changed ? format : format.isSealed() ? fields.buildSealed() : fields.build();
            if (copied.size() == KEPT_FORMATS) {
                copied.clear();
            }
            copied.put(format, known);
        }
        return known;
    }

    private Format.Type copied(Format.Type type) {
        if (!holdsBlock(type, new HashSet<>())) {
            return type;
        } else if (type.isRecursive()) {
            throw new FormatException(
                    "the blocks of " + type + " cannot be copied, as it holds a record that contains itself");
        }
        return switch (type.kind()) {
            case LIST -> Format.Type.listOf(copied(type.element()));
            case MAP -> Format.Type.mapOf(type.key(), copied(type.element()));
            case RECORD -> Format.Type.recordOf(copied(type.format()));
            default -> BYTES;
        };
    }

    private static boolean holdsBlock(Format.Type type, Set<Format> met) {
        return switch (type.kind()) {
            case BLOCK -> true;
            case LIST, MAP -> holdsBlock(type.element(), met);
            case RECORD ->
                met.add(type.format())
                        && IntStream.range(0, type.format().size())
                                .anyMatch(i -> holdsBlock(type.format().type(i), met));
            default -> false;
        };
    }
}
