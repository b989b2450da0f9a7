package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import java.util.Locale;
import java.util.regex.Pattern;

/** What the text of a CSV cell means. The reader and the writer share it, so that each undoes the other. */
final class Cells {
    /** A word joiner alone, which is null. A row of nulls starts with it, as an empty row would be skipped. */
    static final String NULL = "\u2060";

    private static final int SHOWN = 40;

    /** Some spreadsheets skip leading blanks, and take the full-width signs for the plain ones. */
    private static final String SIGN = "[-=+@\uFF1D\uFF0B\uFF0D\uFF20]";

    private static final Pattern FORMULA = Pattern.compile("[\\t\\r\\n]|[\\p{Z}\\p{C}]*+" + SIGN);

    /**
     * Where a cell would start for a spreadsheet that does not split at commas, and so takes no notice of the quotes
     * that follow them.
     */
    private static final String BREAK = "([;|\\t\\r\\n])";

    private static final String BEFORE_FORMULA = "(?=['\"\\p{Z}\\p{C}&&[^\\t\\r\\n]]*+" + SIGN + ")";
    /** An apostrophe alone could not be undone, as in {@code ls;'-l'}, so an invisible word joiner marks it. */
    private static final String INNER_MARK = "'\u2060";

    private static final Pattern INNER_FORMULA = Pattern.compile(BREAK + BEFORE_FORMULA);
    private static final Pattern INNER_GUARD = Pattern.compile(BREAK + INNER_MARK + BEFORE_FORMULA);

    private static final Pattern NUMBER = Pattern.compile("\\d[\\d.eE+-]*+");

    private Cells() {}

    static boolean isBoolean(String text) {
        return switch (text) {
            case "true", "True", "TRUE", "false", "False", "FALSE" -> true;
            default -> false;
        };
    }

    /** Tells whether the text is an object or an array, spaced as {@code sub} would print it. */
    static boolean isNested(String text) {
        if (!(text.startsWith("{") && text.endsWith("}")) && !(text.startsWith("[") && text.endsWith("]"))) {
            return false;
        }
        String json = "{\"\":" + text + "}";
        try {
            DynamicEvent event = DynamicEvent.fromJson(json);
            String printed = event.toJson();
            String shape = shape(json);
            return event.format().size() == 1
                    && (shape(printed).equals(shape)
                            || shape(guardNested(printed)).equals(shape));
        } catch (FormatException plainText) {
            return false;
        }
    }

    /** Tells whether JSON that {@code CsvReader} made of a cell is a number. */
    static boolean isJsonNumber(String json) {
        return Character.isDigit(json.charAt(json.length() - 1));
    }

    /** Leaves out the spelling of numbers, as a BigDecimal is printed as 19.90 and read as 19.9. */
    private static String shape(String json) {
        return NUMBER.matcher(json).replaceAll("0");
    }

    /** Tells whether the cell needs quotes whatever it means, so that they do not mark it as text. */
    static boolean needsQuotes(String text, char separator) {
        return text.indexOf(separator) >= 0 || text.indexOf('"') >= 0;
    }

    /**
     * Puts an apostrophe before each part of a text that a spreadsheet would run, and before text that quotes cannot keep
     * from being a value.
     */
    static String guard(String text) {
        String inside = INNER_FORMULA.matcher(text).replaceAll("$1" + INNER_MARK);
        String guarded = needsGuard(inside) ? "'" + inside : inside;
        return isMarked(guarded) ? mark(guarded) : guarded;
    }

    /** Marks guarded text as text, for a table whose quotes cannot say so because every name has them. */
    static String mark(String text) {
        return INNER_MARK + text;
    }

    static boolean isMarked(String text) {
        return text.startsWith(INNER_MARK);
    }

    /** Spells a separator before a formula as an escape. In JSON it can only be in a string, whose value stays. */
    static String guardNested(String json) {
        return INNER_FORMULA
                .matcher(json)
                .replaceAll(found -> String.format(
                        Locale.ROOT, "\\\\u%04x", (int) found.group().charAt(0)));
    }

    /** Undoes {@link #guard} and {@link #mark}. */
    static String unguard(String cell) {
        String text = isMarked(cell) ? cell.substring(INNER_MARK.length()) : cell;
        if (text.indexOf('\'') < 0) {
            return text;
        }
        String inside = text.startsWith("'") && needsGuard(text) ? text.substring(1) : text;
        return INNER_GUARD.matcher(inside).replaceAll("$1");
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
