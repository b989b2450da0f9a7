package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.cli.base.InputException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The patterns of {@code --exclude} and {@code --include}, with rsync's rules. They match bytes, one in each character. Immutable. */
final class Filters {
    private static final Pattern WILD = Pattern.compile("[*?\\[]");
    private static final Pattern TOKEN = Pattern.compile(
            "(?<stars>\\*+)|\\[(?<not>[!^]?+)(?<set>(?:\\[:[a-z]+:]|\\\\.|.)(?:\\[:[a-z]+:]|\\\\.|[^]])*+)]|\\\\?+(?<one>.)",
            Pattern.DOTALL);
    private static final Pattern MEMBER =
            Pattern.compile("\\[:(?<kind>[a-z]+):]|\\\\?+(?<from>.)(?:-\\\\?+(?<to>.))?", Pattern.DOTALL);
    private static final List<String> KINDS = List.of(
            "Alnum", "Alpha", "Blank", "Cntrl", "Digit", "Graph", "Lower", "Print", "Punct", "Space", "Upper",
            "XDigit");

    /** An option as it was given. */
    record Given(boolean includes, String pattern) {}

    /** @param withFolder whether it ends in three stars, and so matches a folder as well as its contents */
    private record Rule(boolean includes, Pattern path, boolean foldersOnly, boolean withFolder) {}

    private final List<Rule> rules = new ArrayList<>();

    Filters(List<Given> options) {
        for (Given option : options) {
            String text = new String(Names.argumentBytes(option.pattern), ISO_8859_1);
            boolean signed = text.startsWith("+ ") || text.startsWith("- ");
            try {
                if (text.equals("!")) {
                    rules.clear();
                } else {
                    rules.add(parse(signed ? text.startsWith("+") : option.includes, text.substring(signed ? 2 : 0)));
                }
            } catch (IllegalArgumentException e) {
                throw new InputException((option.includes ? "--include '" : "--exclude '") + option.pattern
                        + "' can match nothing: " + e.getMessage());
            }
        }
    }

    /** Takes the path under which something would arrive, with a slash before each component. The first rule that matches decides. */
    boolean excludes(String path, boolean isFolder) {
        for (Rule rule : rules) {
            if ((isFolder || !rule.foldersOnly)
                    && rule.path
                            .matcher(isFolder && rule.withFolder ? path + "/" : path)
                            .find()) {
                return !rule.includes;
            }
        }
        return false;
    }

    private static Rule parse(boolean includes, String pattern) {
        boolean foldersOnly = pattern.endsWith("/");
        String text = foldersOnly ? pattern.substring(0, pattern.length() - 1) : pattern;
        if (text.isEmpty() || pattern.contains("//")) {
            throw new IllegalArgumentException("it has an empty name");
        }
        String start = text.startsWith("/") || text.startsWith("**") ? "^" : "/";
        // A backslash is an ordinary byte in a pattern with no wildcard.
        String regex = WILD.matcher(text).find() ? replace(TOKEN, text, Filters::translate) : Pattern.quote(text);
        return new Rule(
                includes, Pattern.compile(start + regex + "\\z", Pattern.DOTALL), foldersOnly, text.endsWith("***"));
    }

    private static String translate(Matcher token) {
        if (token.group("stars") != null) {
            return token.group().length() == 1 ? "[^/]*" : ".*";
        } else if (token.group("set") != null) {
            return (token.group("not").isEmpty() ? "(?!/)[" : "[^/")
                    + replace(MEMBER, token.group("set"), Filters::member) + "]";
        } else if (token.group().equals("[")) {
            throw new IllegalArgumentException("its '[' is not closed; write '\\[' for the sign itself");
        }
        return token.group().equals("?") ? "[^/]" : literal(token.group("one"));
    }

    private static String member(Matcher member) {
        String kind = member.group("kind");
        String to = member.group("to");
        if (kind != null) {
            return KINDS.stream()
                    .filter(kind::equalsIgnoreCase)
                    .map(name -> "\\p{" + name + "}")
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException("there is no class [:" + kind + ":]"));
        } else if (to != null && to.compareTo(member.group("from")) < 0) {
            throw new IllegalArgumentException("one of its ranges runs backwards");
        }
        return literal(member.group("from")) + (to == null ? "" : "-" + literal(to));
    }

    private static String literal(String sign) {
        return "\\x" + HexFormat.of().toHexDigits((byte) sign.charAt(0));
    }

    private static String replace(Pattern part, String text, Function<Matcher, String> translation) {
        var regex = new StringBuilder();
        for (Matcher found = part.matcher(text); found.find(); ) {
            regex.append(translation.apply(found));
        }
        return regex.toString();
    }
}
