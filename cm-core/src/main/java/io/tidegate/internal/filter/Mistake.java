package io.tidegate.internal.filter;

/** A fault in an expression. The message is one printable line, whatever a peer put in the text. */
final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_SHOWN = 120;

    Mistake(int column, String cause) {
        super("bad filter at column " + column + ": " + cause.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]", "?"));
    }

    static String brief(Object value) {
        String text = value.toString();
        return text.length() > MAX_SHOWN ? text.substring(0, MAX_SHOWN) + "..." : text;
    }

    static String quote(Object value) {
        return "'" + brief(value) + "'";
    }
}
