package io.tidegate.attr;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the text form that {@link TextPrinter} writes. An instance belongs to the thread that parses. */
final class TextParser {
    /** The characters that follow a backslash in quotes, and at the same index what each stands for. */
    static final String ESCAPES = "\"\\nrt";

    static final String ESCAPED = "\"\\\n\r\t";

    private static final int END = -1;
    private static final int EXCERPT = 30;

    private final String text;
    private int at;

    private TextParser(String text) {
        this.text = text;
    }

    static AttrList parse(String text) {
        return new TextParser(text).attributes(END, 1);
    }

    static boolean isNameCharacter(char c) {
        return Character.isLetterOrDigit(c) || c == '.' || c == '-' || c == '_';
    }

    private AttrList attributes(int closer, int depth) {
        Map<String, Object> entries = new LinkedHashMap<>();
        while (peek() != closer) {
            int start = at;
            String name = name();
            if (!take('=')) {
                throw error(at, "expected '=' and a value after '" + name + "'");
            }
            if (entries.put(name, value(closer, depth)) != null) {
                throw error(start, "'" + name + "' is set twice; for a list write " + name + "=a|b");
            }
            if (!take(',') && peek() != closer) {
                throw error(at, closer == END ? "expected ','" : "expected ',' or '}'");
            }
        }
        return new AttrList(entries);
    }

    private String name() {
        int start = at;
        String name;
        if (peek() == '"') {
            name = quoted();
        } else {
            while (at < text.length() && isNameCharacter(text.charAt(at))) {
                at++;
            }
            name = text.substring(start, at);
        }
        if (name.isEmpty()) {
            throw error(start, "expected a name, as in name=value");
        }
        return name;
    }

    private Object value(int closer, int depth) {
        int start = at;
        List<Object> items = items(closer, depth);
        if (items.size() == 1) {
            return items.get(0);
        }
        // Only the first bar showed that the items lie one level further down.
        try {
            return Values.normalize("", items, depth);
        } catch (AttrException tooDeep) {
            throw error(start, Values.TOO_DEEP);
        }
    }

    private List<Object> items(int closer, int depth) {
        List<Object> items = new ArrayList<>();
        do {
            items.add(item(closer, depth));
        } while (take('|'));
        return List.copyOf(items);
    }

    private Object item(int closer, int depth) {
        if (depth > Values.MAX_DEPTH) {
            throw error(at, Values.TOO_DEEP);
        }
        if (take('{')) {
            AttrList nested = attributes('}', depth + 1);
            at++;
            return nested;
        }
        if (take('(')) {
            List<Object> list = peek() == ')' ? List.of() : items(')', depth + 1);
            if (!take(')')) {
                throw error(at, "expected '|' or ')'");
            }
            return list;
        }
        return peek() == '"' ? quoted() : bare(closer);
    }

    private Object bare(int closer) {
        int start = at;
        boolean spaced = false;
        for (; at < text.length(); at++) {
            char c = text.charAt(at);
            if (c == ',' || c == '|' || c == closer) {
                break;
            }
            if (c == '=' && spaced) {
                throw error(at, "unexpected '='; separate attributes with commas, or quote the value");
            }
            spaced |= Character.isWhitespace(c);
        }
        String word = text.substring(start, at).strip();
        if (word.isEmpty()) {
            throw error(start, "expected a value; write \"\" for empty text");
        }
        return Values.scalar(Values.checkText(word));
    }

    private String quoted() {
        int start = at++;
        var out = new StringBuilder();
        while (at < text.length()) {
            char c = text.charAt(at++);
            if (c == '"') {
                return Values.checkText(out.toString());
            }
            out.append(c == '\\' && at < text.length() ? escape() : c);
        }
        throw error(start, "this quote is never closed");
    }

    private char escape() {
        int start = at - 1;
        char code = text.charAt(at++);
        int index = ESCAPES.indexOf(code);
        if (index >= 0) {
            return ESCAPED.charAt(index);
        }
        if (code == 'u'
                && at + 4 <= text.length()
                && text.substring(at, at + 4).chars().allMatch(HexFormat::isHexDigit)) {
            at += 4;
            return (char) HexFormat.fromHexDigits(text, at - 4, at);
        }
        throw error(start, "unknown escape; inside quotes, write a backslash twice");
    }

    /** Skips white space, and returns the next character or {@link #END}. */
    private int peek() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
        return at < text.length() ? text.charAt(at) : END;
    }

    private boolean take(char expected) {
        if (peek() != expected) {
            return false;
        }
        at++;
        return true;
    }

    private AttrException error(int index, String problem) {
        int from = Math.max(0, index - EXCERPT);
        int to = Math.min(text.length(), index + EXCERPT);
        String excerpt = (from > 0 ? "..." : "") + text.substring(from, to) + (to < text.length() ? "..." : "");
        return new AttrException("bad attributes at column " + (index + 1) + " of '" + excerpt + "': " + problem);
    }
}
