package io.tidegate.internal.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.tidegate.FormatException;
import java.util.Locale;

/** Says where one JSON text is wrong and why, in words that assume no knowledge of the parser. */
final class JsonErrors {
    private final char[] text;
    private final int length;

    JsonErrors(char[] text, int length) {
        this.text = text;
        this.length = length;
    }

    void requireObject() {
        int start = skipSpace(0);
        if (start == length) {
            throw at(start, "the text is empty; an event is an object, such as {\"value\": 1}");
        } else if (text[start] != '{') {
            throw at(start, "an event is an object, such as {\"value\": 1}, but this starts with " + found(start));
        }
    }

    void requireEnd(long objectEnd) {
        int next = skipSpace((int) objectEnd);
        if (next < length) {
            throw at(next, "there is more text after the object, starting with " + found(next));
        }
    }

    FormatException explain(JsonProcessingException e) {
        String message = String.valueOf(e.getOriginalMessage());
        if (message.startsWith("Unexpected end-of-input") || e.getLocation() == null) {
            return at(length, "the text ends before the object is closed");
        }
        int offset = (int) Math.max(0, Math.min(e.getLocation().getCharOffset(), length - 1));
        if (message.startsWith("Unrecognized token") || message.startsWith("Non-standard token")) {
            int start = offset;
            while (start > 0 && ":,[ \t\r\n".indexOf(text[start - 1]) < 0) {
                start--;
            }
            return at(start, "'" + message.split("'", 3)[1] + "' is not a JSON value; text needs double quotes");
        }
        return at(offset, cause(message, found(offset)));
    }

    private static String cause(String message, String found) {
        if (message.contains("double-quote to start")) {
            return "expected a key in double quotes, but found " + found;
        } else if (message.contains("expecting a colon")) {
            return "expected ':' after the key, but found " + found;
        } else if (message.contains("expecting comma")) {
            return "expected ',' or '" + (message.contains("Array") ? ']' : '}') + "', but found " + found;
        } else if (message.contains("Illegal unquoted character")) {
            return "a string holds " + found + ", which must be escaped";
        } else if (message.contains("surrogate")) {
            return "a key holds half of a surrogate pair";
        } else if (message.contains("character escape")) {
            return "a backslash starts an escape that JSON does not have; a backslash itself is written \\\\";
        } else if (message.contains("numeric value")) {
            return "a number is malformed; JSON allows no plus sign, leading zero or bare point";
        } else if (message.contains("valid value") || message.contains("expected a value")) {
            return "expected a value, but found " + found;
        }
        return "did not expect " + found;
    }

    FormatException at(long offset, String cause) {
        int end = (int) Math.max(0, Math.min(offset, length));
        int line = 1;
        int lineStart = 0;
        // A newline that only ends the text starts no second line.
        for (int i = 0; i < Math.min(end, length - 1); i++) {
            if (text[i] == '\n') {
                line++;
                lineStart = i + 1;
            }
        }
        int column = Character.codePointCount(text, lineStart, end - lineStart) + 1;
        return new FormatException(
                "bad JSON at " + (line > 1 ? "line " + line + ", " : "") + "column " + column + ": " + cause);
    }

    private int skipSpace(int from) {
        int i = from;
        while (i < length && (text[i] == ' ' || text[i] == '\t' || text[i] == '\r' || text[i] == '\n')) {
            i++;
        }
        return i;
    }

    private String found(int offset) {
        int c = Character.codePointAt(text, offset, length);
        if (c == '\'') {
            return "a single quote";
        }
        return (c >= ' ' && c < 0x7F) || Character.isLetterOrDigit(c)
                ? "'" + Character.toString(c) + "'"
                : String.format(Locale.ROOT, "the character U+%04X", c);
    }
}
