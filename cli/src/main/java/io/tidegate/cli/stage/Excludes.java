package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.cli.base.InputException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The patterns of {@code --exclude}. Each that is accepted means what it means to rsync, and the rest of rsync's syntax
 * is refused. They match bytes, one in each character. Immutable.
 */
final class Excludes {
    private static final Pattern UNSUPPORTED = Pattern.compile("[\\[\\\\]|\\*\\*|//|^[-+] |^[!/]?\\z");

    private record Rule(Pattern path, boolean foldersOnly) {}

    private final List<Rule> rules;

    Excludes(List<String> patterns) {
        rules = patterns.stream().map(Excludes::parse).toList();
    }

    /** Takes the path under which something would arrive, with a slash before each component. */
    boolean matches(String path, boolean isFolder) {
        for (Rule rule : rules) {
            if ((isFolder || !rule.foldersOnly()) && rule.path().matcher(path).find()) {
                return true;
            }
        }
        return false;
    }

    private static Rule parse(String pattern) {
        if (UNSUPPORTED.matcher(pattern).find()) {
            throw new InputException(
                    "--exclude '" + pattern + "' is not supported: a pattern is made of names, '*', '?'"
                            + " and '/', with no '**', '[', '\\' or '//', and does not start with '+ ' or '- '");
        }
        String text = new String(Names.argumentBytes(pattern), ISO_8859_1);
        boolean foldersOnly = text.endsWith("/");
        var regex = new StringBuilder(text.startsWith("/") ? "^" : "/");
        for (int i = 0; i < text.length() - (foldersOnly ? 1 : 0); i++) {
            regex.append(
                    switch (text.charAt(i)) {
                        case '*' -> "[^/]*";
                        case '?' -> "[^/]";
                        default -> Pattern.quote(text.substring(i, i + 1));
                    });
        }
        return new Rule(Pattern.compile(regex + "\\z"), foldersOnly);
    }
}
