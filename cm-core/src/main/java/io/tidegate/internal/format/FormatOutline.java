package io.tidegate.internal.format;

import io.tidegate.Format;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Spells out a format as a flat list of words, in which a recursive record appears once and is then referred to by its
 * number. Two formats are equal when their lists are. An instance lives within one call.
 */
public final class FormatOutline {
    private final List<String> words = new ArrayList<>();
    private final IdentityHashMap<Format, Integer> numbers = new IdentityHashMap<>();

    private FormatOutline() {}

    public static List<String> of(Object formatOrType) {
        var outline = new FormatOutline();
        if (formatOrType instanceof Format format) {
            outline.add(format);
        } else {
            outline.add((Format.Type) formatOrType);
        }
        return outline.words;
    }

    static boolean isRecursive(Format format) {
        return IntStream.range(0, format.size()).anyMatch(i -> format.type(i).isRecursive());
    }

    private void add(Format format) {
        if (isRecursive(format)) {
            Integer known = numbers.putIfAbsent(format, numbers.size() + 1);
            words.add("#" + (known == null ? numbers.size() + "=" : known));
            if (known != null) {
                return;
            }
        }
        words.add(format.isSealed() ? "sealed{" : "{");
        for (int i = 0; i < format.size(); i++) {
            words.add(i == 0 ? "" : ", ");
            words.add(format.name(i) + ": ");
            add(format.type(i));
        }
        words.add("}");
    }

    private void add(Format.Type type) {
        switch (type.kind()) {
            case RECORD -> add(type.format());
            case LIST -> {
                add(type.element());
                words.add("[]");
            }
            case MAP -> {
                words.add("map<");
                add(type.key());
                words.add(", ");
                add(type.element());
                words.add(">");
            }
            default ->
                words.add(type.kind().name().toLowerCase(Locale.ROOT)
                        + (type.isNullable() && !Format.Type.of(type.kind()).isNullable() ? "?" : ""));
        }
    }
}
