package io.tidegate.cli.trace;

import java.util.Locale;

/** Builds an SVG document. Text is escaped here, and styles are the caller's constants. It belongs to one thread. */
final class Svg {
    private final StringBuilder out = new StringBuilder();

    Svg(int width, int height, String title) {
        append("<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
        append(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" viewBox=\"0 0 %1$d %2$d\""
                        + " font-family=\"sans-serif\" font-size=\"12\" fill=\"#1f2933\">",
                width, height);
        append("<title>%s</title>", escape(title));
        rect(0, 0, width, height, "fill=\"#fff\"");
    }

    /** Opens a group, with what a browser shows when the pointer rests on it. */
    void open(String kind, String tip) {
        append("<g class=\"%s\"><title>%s</title>", kind, escape(tip));
    }

    void close() {
        append("</g>");
    }

    void rect(double x, double y, double width, double height, String style) {
        append("<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" %s/>", x, y, width, height, style);
    }

    void path(CharSequence steps, String style) {
        if (!steps.isEmpty()) {
            append("<path %s d=\"%s\"/>", style, steps);
        }
    }

    /** Writes text that is centred on the height {@code y}, and anchored at its start, middle or end. */
    void text(double x, double y, String anchor, String text, String style) {
        append("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\" %s>%s</text>", x, y + 4, anchor, style, escape(text));
    }

    String finish() {
        return out + "</svg>\n";
    }

    /** Returns the step of a path that goes to a point. */
    static String move(double x, double y) {
        return "M" + round(x) + " " + round(y);
    }

    static double round(double pixels) {
        return Math.round(pixels * 10) / 10.0;
    }

    private static String escape(String text) {
        var escaped = new StringBuilder();
        text.codePoints().forEach(c -> {
            switch (c) {
                case '<' -> escaped.append("&lt;");
                case '>' -> escaped.append("&gt;");
                case '&' -> escaped.append("&amp;");
                default -> escaped.appendCodePoint(allowed(c) ? c : 0xFFFD);
            }
        });
        return escaped.toString();
    }

    /** XML has no way to write these, not even as references. */
    private static boolean allowed(int c) {
        return !Character.isISOControl(c) && Character.getType(c) != Character.SURROGATE && c != 0xFFFE && c != 0xFFFF;
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be the command's only use of its library.
    private void append(String format, Object... values) {
        out.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
