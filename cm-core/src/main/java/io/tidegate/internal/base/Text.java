package io.tidegate.internal.base;

import java.util.Arrays;
import java.util.HexFormat;

/** Cleans and checks text that came from a peer, a file or a user. */
public final class Text {
    private static final int MAX_LENGTH = 512;
    private static final int MAX_NAME_LENGTH = 255;
    private static final String CUT = "...";

    private Text() {}

    /**
     * Returns the text as one line of at most 512 characters, with escapes for whatever could forge a log line or
     * steer a terminal. A second pass changes nothing, so text may be cleaned at every hop.
     */
    public static String printable(String text) {
        var out = new StringBuilder();
        int lastFit = 0;
        int next = 0;
        while (next < text.length()) {
            int point = text.codePointAt(next);
            next += Character.charCount(point);
            append(point, out);
            if (out.length() > MAX_LENGTH) {
                return out.substring(0, lastFit) + CUT;
            }
            if (out.length() <= MAX_LENGTH - CUT.length()) {
                lastFit = out.length();
            }
        }
        return out.toString();
    }

    /** Returns the name of a stream, a group or a manager, or throws if it would not be safe to print. */
    public static String checkName(String name, String kind) {
        return checkName(name, kind, ".-_/:");
    }

    /** The same, with the signs that are allowed beside letters and digits. */
    public static String checkName(String name, String kind, String signs) {
        boolean allowed =
                name.codePoints().allMatch(sign -> Character.isLetterOrDigit(sign) || signs.indexOf(sign) >= 0);
        if (name.isEmpty() || name.length() > MAX_NAME_LENGTH || !allowed) {
            throw new IllegalArgumentException("'" + printable(name) + "' is not a " + kind + " name: use 1 to "
                    + MAX_NAME_LENGTH + " letters, digits and the signs " + signs);
        }
        return name;
    }

    /** Counts the insertions, deletions and replacements that turn one name into the other. */
    public static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replace, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[b.length()];
    }

    private static void append(int point, StringBuilder out) {
        switch (point) {
            case '\n' -> out.append("\\n");
            case '\r' -> out.append("\\r");
            case '\t' -> out.append("\\t");
            default -> {
                if (isVisible(point)) {
                    out.appendCodePoint(point);
                } else {
                    for (char unit : Character.toChars(point)) {
                        out.append("\\u").append(HexFormat.of().toHexDigits(unit));
                    }
                }
            }
        }
    }

    private static boolean isVisible(int point) {
        int type = Character.getType(point);
        return type != Character.CONTROL
                && type != Character.FORMAT
                && type != Character.SURROGATE
                && type != Character.LINE_SEPARATOR
                && type != Character.PARAGRAPH_SEPARATOR;
    }
}
