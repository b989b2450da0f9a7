package io.tidegate.benchmarks.windows;

import java.util.Locale;

/** Formats figures in the same way in every locale. */
final class Text {
    private Text() {}

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of its library.
    static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }
}
