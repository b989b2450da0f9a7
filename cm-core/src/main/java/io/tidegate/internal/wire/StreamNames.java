package io.tidegate.internal.wire;

import io.tidegate.internal.text.Text;

/** The rule for the names of streams and groups, which makes them safe to print wherever they came from. */
public final class StreamNames {
    private static final int LIMIT = 255;

    private StreamNames() {}

    public static String check(String name) {
        return check(name, "stream");
    }

    public static String check(String name, String kind) {
        return check(name, kind, ".-_/:");
    }

    public static String checkPattern(String pattern) {
        return check(pattern, "stream", ".-_/:*");
    }

    public static boolean isPattern(String name) {
        return name.indexOf('*') >= 0;
    }

    /** In a pattern, a star stands for any characters but a colon, so that a prefix such as {@code rpc:} stays apart. */
    public static boolean matches(String pattern, String name) {
        if (!isPattern(pattern)) {
            return pattern.equals(name);
        }
        int at = 0;
        int star = -1;
        int starEnd = 0;
        for (int i = 0; i < name.length(); ) {
            if (at < pattern.length() && pattern.charAt(at) == '*') {
                star = at++;
                starEnd = i;
            } else if (at < pattern.length() && pattern.charAt(at) == name.charAt(i)) {
                at++;
                i++;
            } else if (star >= 0 && name.charAt(starEnd) != ':') {
                at = star + 1;
                i = ++starEnd;
            } else {
                return false;
            }
        }
        return pattern.substring(at).chars().allMatch(character -> character == '*');
    }

    private static String check(String name, String kind, String signs) {
        boolean allowed =
                name.codePoints().allMatch(sign -> Character.isLetterOrDigit(sign) || signs.indexOf(sign) >= 0);
        if (name.isEmpty() || name.length() > LIMIT || !allowed) {
            throw new IllegalArgumentException("'" + Text.printable(name) + "' is not a " + kind + " name: use 1 to "
                    + LIMIT + " letters, digits and the signs " + signs);
        }
        return name;
    }
}
