package io.tidegate.internal.format;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object that has a known format and only plain values, as most lines of a stream do, with no parser to set up
 * and no key to look up. It reports no errors: at any difference or doubt it gives up, and {@link JsonReader} starts
 * afresh. An instance lives within one call.
 *
 * <p>With Jackson alone, {@code pub} takes about half as much processor time again, and misses its target.
 */
final class RepeatedJson {
    /** So many digits always fit a long. */
    private static final int LONG_DIGITS = 18;

    /** These and the digits of a short decimal are exact as doubles, so their quotient is rounded correctly. */
    private static final double[] POWERS_OF_TEN = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14
    };

    private final char[] text;
    private final int end;
    private int at;
    private long digits;

    private RepeatedJson(char[] text, int end) {
        this.text = text;
        this.end = end;
    }

    /** Returns the event that {@link JsonReader} would, or null. The format must be one that it has inferred. */
    static @Nullable DynamicEvent read(Format format, char[] text, int length) {
        var reader = new RepeatedJson(text, length);
        DynamicEvent event = reader.object(format);
        return reader.at == reader.end ? event : null;
    }

    private @Nullable DynamicEvent object(Format format) {
        if (!sign('{')) {
            return null;
        }
        @Nullable Object[] values = new Object[format.size()];
        for (int i = 0; i < values.length; i++) {
            if (!((i == 0 || sign(',')) && take('"') && word(format.name(i)) && take('"') && sign(':'))) {
                return null;
            }
            Format.Type type = format.type(i);
            values[i] = value(type);
            if (values[i] == null && !(type.kind() == Format.Kind.ANY && word("null"))) {
                return null;
            }
        }
        return sign('}') ? ApiAccess.event(format, values) : null;
    }

    private @Nullable Object value(Format.Type type) {
        return switch (type.kind()) {
            case STRING -> string();
            case LONG, DOUBLE -> number(type.kind() == Format.Kind.DOUBLE);
            case BOOLEAN -> truth();
            case RECORD -> object(type.format());
            default -> null;
        };
    }

    private @Nullable Boolean truth() {
        if (word("true")) {
            return true;
        }
        return word("false") ? Boolean.FALSE : null;
    }

    private @Nullable String string() {
        if (!take('"')) {
            return null;
        }
        int start = at;
        int stop = start;
        while (stop < end && isPlain(text[stop])) {
            stop++;
        }
        at = stop;
        return take('"') ? new String(text, start, stop - start) : null;
    }

    /** An exponent, or a fraction where none is expected, is left to fail as the next sign. */
    private @Nullable Object number(boolean decimal) {
        boolean negative = take('-');
        digits = 0;
        int whole = takeDigits();
        if (whole == 0 || whole > LONG_DIGITS || (whole > 1 && text[at - whole] == '0')) {
            return null;
        }
        if (!decimal) {
            return negative && digits == 0 ? null : Long.valueOf(negative ? -digits : digits);
        }
        int places = take('.') ? takeDigits() : 0;
        if (places == 0 || whole + places > JsonReader.SAFE_DIGITS) {
            return null;
        }
        double size = digits / POWERS_OF_TEN[places];
        return negative ? -size : size;
    }

    private int takeDigits() {
        int start = at;
        for (; at < end && text[at] >= '0' && text[at] <= '9'; at++) {
            digits = digits * 10 + (text[at] - '0');
        }
        return at - start;
    }

    /** Takes all of the word, or nothing. */
    private boolean word(String word) {
        int start = at;
        int length = word.length();
        if (length > end - start) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (text[start + i] != word.charAt(i) || !isPlain(text[start + i])) {
                return false;
            }
        }
        at = start + length;
        return true;
    }

    /** Takes a sign, and one space after it. */
    private boolean sign(char sign) {
        if (!take(sign)) {
            return false;
        }
        take(' ');
        return true;
    }

    private boolean take(char c) {
        if (at < end && text[at] == c) {
            at++;
            return true;
        }
        return false;
    }

    /** Returns whether a character in a string is ASCII, and stands for itself. */
    private static boolean isPlain(char c) {
        return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
    }
}
