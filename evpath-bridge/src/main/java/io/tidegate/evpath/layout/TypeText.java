package io.tidegate.evpath.layout;

import io.tidegate.FormatException;
import io.tidegate.evpath.layout.CType.Meaning;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Parses a field's type, such as {@code double[n][3]} or {@code (*point)[4]}. An instance lives within one call. */
final class TypeText {
    private static final int LENGTH_LIMIT = 512;
    private static final int MARKS_LIMIT = 32;
    private static final String MARKS = "*()[]";

    private final String text;
    private final int size;
    private int at;
    private int marks;

    private TypeText(String text, int size) {
        this.text = text;
        this.size = size;
    }

    /** The size is that of one element, or 0 for what is usual on a 64-bit machine. */
    static CType parse(String text, int size) {
        var parser = new TypeText(text, size);
        CType type = text.length() > LENGTH_LIMIT ? null : parser.type();
        if (type == null || !parser.word().isEmpty() || parser.at < text.length()) {
            throw parser.malformed();
        }
        return type;
    }

    private CType type() {
        if (take('*')) {
            return new CType.Pointer(type());
        }
        CType element;
        if (take('(')) {
            element = type();
            expect(')');
        } else {
            element = base(word());
        }
        long fixed = 1;
        List<String> counts = new ArrayList<>();
        boolean array = false;
        while (take('[')) {
            array = true;
            String dimension = word();
            if (dimension.matches("\\d{1,10}")) {
                fixed = Math.min(fixed * Math.min(Long.parseLong(dimension), 1L << 31), 1L << 31);
            } else {
                counts.add(dimension);
            }
            expect(']');
        }
        if (fixed == 0 || fixed > Integer.MAX_VALUE) {
            throw malformed();
        }
        return array ? new CType.Elements(element, fixed, List.copyOf(counts)) : element;
    }

    private CType base(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "integer", "boolean", "enumeration" -> scalar(Meaning.INTEGER, 4);
            case "unsigned integer", "unsigned" -> scalar(Meaning.UNSIGNED, 4);
            case "char" -> scalar(Meaning.CHAR, 1);
            case "float" -> scalar(Meaning.FLOAT, 4);
            case "double" -> scalar(Meaning.FLOAT, 8);
            case "string" -> new CType.Chars();
            case "" -> throw malformed();
            default -> new CType.Named(name);
        };
    }

    private CType scalar(Meaning meaning, int usual) {
        int bytes = size == 0 ? usual : size;
        if (Integer.bitCount(bytes) != 1
                || bytes < (meaning == Meaning.FLOAT ? 4 : 1)
                || bytes > (meaning == Meaning.CHAR ? 1 : 8)) {
            throw new FormatException("Java has no '" + text + "' of " + bytes + " bytes");
        }
        return new CType.Scalar(meaning, bytes);
    }

    private String word() {
        int start = at;
        while (at < text.length() && MARKS.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return text.substring(start, at).strip();
    }

    private boolean take(char mark) {
        while (text.startsWith(" ", at)) {
            at++;
        }
        if (at == text.length() || text.charAt(at) != mark) {
            return false;
        } else if (++marks > MARKS_LIMIT) {
            throw malformed();
        }
        at++;
        return true;
    }

    private void expect(char mark) {
        if (!take(mark)) {
            throw malformed();
        }
    }

    private FormatException malformed() {
        return new FormatException("'" + text + "' is not a type such as integer, double[count], char[16] or *point");
    }
}
