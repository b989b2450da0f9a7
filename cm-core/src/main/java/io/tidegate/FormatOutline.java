package io.tidegate;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Spells out a format as a flat list of words, in which a recursive record appears once and is then referred to by its
 * number. Two formats are equal when their lists are. An instance lives within one call.
 */
final class FormatOutline {
    private final List<Object> words = new ArrayList<>();
    private final IdentityHashMap<Format, Integer> numbers = new IdentityHashMap<>();

    private FormatOutline() {}

    static List<Object> of(Format format) {
        var outline = new FormatOutline();
        outline.add(format);
        return outline.words;
    }

    static List<Object> of(Format.Type type) {
        var outline = new FormatOutline();
        outline.add(type);
        return outline.words;
    }

    static String text(List<Object> words) {
        return words.stream().map(Object::toString).collect(Collectors.joining());
    }

    private void add(Format format) {
        if (format.extent().recursive()) {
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
                        + (type.isNullable() && type.kind().isPrimitive() ? "?" : ""));
        }
    }
}
