package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import java.util.regex.Pattern;

/** What the text of a CSV cell means. The reader and the writer share it, so that each undoes the other. */
final class Cells {
    private static final int SHOWN = 40;

    /** Some spreadsheets skip leading blanks, and take the full-width signs for the plain ones. */
    private static final Pattern FORMULA =
            Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*+[-=+@\uFF1D\uFF0B\uFF0D\uFF20]");

    private Cells() {}

    static boolean isBoolean(String text) {
        return switch (text) {
            case "true", "True", "TRUE", "false", "False", "FALSE" -> true;
            default -> false;
        };
    }

    /** Tells whether the text is an object or an array, exactly as {@code sub} would print it. */
    static boolean isNested(String text) {
        if (!(text.startsWith("{") && text.endsWith("}")) && !(text.startsWith("[") && text.endsWith("]"))) {
            return false;
        }
        String json = "{\"\":" + text + "}";
        try {
            DynamicEvent event = DynamicEvent.fromJson(json);
            return event.format().size() == 1 && event.toJson().equals(json);
        } catch (FormatException plainText) {
            return false;
        }
    }

    /** Tells whether the cell needs quotes whatever it means, so that they do not mark it as text. */
    static boolean needsQuotes(String text, char separator) {
        return text.indexOf(separator) >= 0 || text.indexOf('"') >= 0;
    }

    /** Puts an apostrophe before text that a spreadsheet would run, or that quotes cannot keep from being a value. */
    static String guard(String text) {
        return needsGuard(text) ? "'" + text : text;
    }

    /** Undoes {@link #guard}. */
    static String unguard(String text) {
        return text.startsWith("'") && needsGuard(text) ? text.substring(1) : text;
    }

    /** Returns the start of a text, in quotes, for a message. */
    static String show(String text) {
        return "'" + (text.length() > SHOWN ? text.substring(0, SHOWN) + "..." : text) + "'";
    }

    private static boolean needsGuard(String text) {
        int start = 0;
        while (start < text.length() && text.charAt(start) == '\'') {
            start++;
        }
        String rest = text.substring(start);
        return FORMULA.matcher(rest).lookingAt()
                || (needsQuotes(rest, ',') && (DecimalMark.isNumber(rest) || isNested(rest)));
    }
}
