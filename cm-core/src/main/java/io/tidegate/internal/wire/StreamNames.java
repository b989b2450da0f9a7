package io.tidegate.internal.wire;

import io.tidegate.internal.text.Text;

/** The rule for a stream's name, which makes it safe to print wherever it came from. */
public final class StreamNames {
    private static final int LIMIT = 255;

    private StreamNames() {}

    public static String check(String name) {
        if (name.isEmpty() || name.length() > LIMIT || !name.codePoints().allMatch(StreamNames::isAllowed)) {
            throw new IllegalArgumentException("'" + Text.printable(name) + "' is not a stream name: use 1 to " + LIMIT
                    + " letters, digits and the signs . - _ / :");
        }
        return name;
    }

    private static boolean isAllowed(int character) {
        return Character.isLetterOrDigit(character) || ".-_/:".indexOf(character) >= 0;
    }
}
