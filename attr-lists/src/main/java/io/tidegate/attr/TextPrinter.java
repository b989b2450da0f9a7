package io.tidegate.attr;

import java.util.HexFormat;
import java.util.List;

/** Writes the text form, quoting whatever {@link TextParser} would read as something else. */
final class TextPrinter {
    private TextPrinter() {}

    static String print(AttrList list) {
        var out = new StringBuilder();
        attributes(list, out);
        return out.toString();
    }

    static String printValue(Object value) {
        var out = new StringBuilder();
        value(value, false, out);
        return out.toString();
    }

    private static void attributes(AttrList list, StringBuilder out) {
        String separator = "";
        for (var entry : list.entries().entrySet()) {
            out.append(separator);
            text(entry.getKey(), isBareName(entry.getKey()), out);
            value(entry.getValue(), false, out.append('='));
            separator = ", ";
        }
    }

    private static void value(Object value, boolean inList, StringBuilder out) {
        if (value instanceof AttrList nested) {
            attributes(nested, out.append('{'));
            out.append('}');
        } else if (value instanceof List<?> items) {
            boolean wrap = inList || items.size() < 2;
            out.append(wrap ? "(" : "");
            for (int i = 0; i < items.size(); i++) {
                value(items.get(i), true, out.append(i > 0 ? "|" : ""));
            }
            out.append(wrap ? ")" : "");
        } else if (value instanceof String text) {
            text(text, isBareValue(text), out);
        } else {
            out.append(Values.textOf(value));
        }
    }

    private static void text(String text, boolean bare, StringBuilder out) {
        if (bare) {
            out.append(text);
            return;
        }
        out.append('"');
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int escape = TextParser.ESCAPED.indexOf(c);
            if (escape >= 0) {
                out.append('\\').append(TextParser.ESCAPES.charAt(escape));
            } else if (Character.isISOControl(c)) {
                out.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                out.append(c);
            }
        }
        out.append('"');
    }

    private static boolean isBareName(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (!TextParser.isNameCharacter(name.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isBareValue(String text) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (",|=\"{}()".indexOf(c) >= 0 || Character.isWhitespace(c) || Character.isISOControl(c)) {
                return false;
            }
        }
        return !text.isEmpty() && Values.scalar(text) instanceof String;
    }
}
