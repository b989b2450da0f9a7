package io.tidegate.cli.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The two ways to write a number. Each groups thousands with the other's mark. */
enum DecimalMark {
    POINT('.', ','),
    COMMA(',', '.');

    private static final int LONGEST = 1000;
    private static final char MINUS_SIGN = '\u2212';
    private static final Pattern IP_ADDRESS = Pattern.compile("\\d{1,3}(?:\\.\\d{3}){3}");

    private final Pattern number;

    DecimalMark(char mark, char grouping) {
        String grouped = "[1-9]\\d{0,2}(?<gap>[" + grouping + " \u00A0\u202F'\u2019])\\d{3}(?:\\k<gap>\\d{3}){0,9}";
        number = Pattern.compile("(?<sign>[-" + MINUS_SIGN + "])?(?<whole>0|[1-9]\\d*|" + grouped + ")?(?:[" + mark
                + "](?<fraction>\\d+))?(?<exponent>[eE][-+]?\\d{1,4})?");
    }

    /** Tells whether either mark makes a number of the text. */
    static boolean isNumber(String text) {
        return POINT.toJson(text) != null || COMMA.toJson(text) != null;
    }

    /** Returns the number as JSON writes it, or null if the text is none, or is more likely a code than an amount. */
    @Nullable
    String toJson(String text) {
        if (text.isEmpty() || text.length() > LONGEST || !Character.isDigit(text.charAt(text.length() - 1))) {
            return null;
        }
        Matcher parts = number.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String whole = parts.group("whole");
        String gap = parts.group("gap");
        String fraction = parts.group("fraction");
        String exponent = parts.group("exponent");
        if (whole == null && (fraction == null || this == COMMA)) {
            return null;
        }
        if (fraction == null && isCode(text, gap, exponent)) {
            return null;
        }
        return (parts.group("sign") == null ? "" : "-")
                + (whole == null ? "0" : gap == null ? whole : whole.replace(gap, ""))
                + (fraction == null ? "" : "." + fraction)
                + (exponent == null ? "" : exponent);
    }

    /** Telephone numbers such as 555 123 456, hashes such as 12e34, and addresses such as 192.168.100.200. */
    private static boolean isCode(String text, @Nullable String gap, @Nullable String exponent) {
        return " ".equals(gap)
                || (exponent != null && (gap != null || Character.isDigit(exponent.charAt(1))))
                || (gap != null && IP_ADDRESS.matcher(text).matches());
    }
}
