package io.tidegate.internal.text;

import java.util.HexFormat;

/** Cleans text that came from a peer or a file. */
public final class Text {
    private static final int MAX_LENGTH = 512;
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
