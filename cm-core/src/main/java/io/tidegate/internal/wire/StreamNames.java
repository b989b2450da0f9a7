package io.tidegate.internal.wire;

import io.tidegate.internal.base.Text;

/** The rule for the names of streams and groups, which makes them safe to print wherever they came from. */
public final class StreamNames {

    private StreamNames() {}

    public static String check(String name) {
        return check(name, "stream");
    }

    public static String check(String name, String kind) {
        return Text.checkName(name, kind);
    }

    public static String checkPattern(String pattern) {
        return Text.checkName(pattern, "stream", ".-_/:*");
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
}
