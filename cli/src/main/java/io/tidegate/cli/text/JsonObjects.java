package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads objects that are not one to a line: the members of arrays, or indented objects one after another. It only finds
 * where each ends, so an array may be of any length. It belongs to the thread that reads.
 */
final class JsonObjects implements EventReader {
    private static final Pattern PLACE = Pattern.compile("^bad JSON at (?:line (\\d+), )?column (\\d+): ");

    private final Source source;
    private final boolean inArrays;
    private final byte[] buffer = new byte[64 * 1024];
    private int position;
    private int filled;
    private byte[] object = new byte[1024];
    private boolean open;
    private boolean afterReturn;
    private long line = 1;
    private long column;
    private long objectLine = 1;

    JsonObjects(Source source, boolean inArrays) {
        this.source = source;
        this.inArrays = inArrays;
    }

    @Override
    public @Nullable DynamicEvent next() {
        int c = token();
        if (!inArrays) {
            return c < 0 ? null : object(c);
        }
        if (open) {
            if (c == ',') {
                return object(token());
            } else if (c != ']') {
                throw unexpected(c, "',' or ']' after the object");
            }
            open = false;
            c = token();
        }
        for (; c >= 0; c = token()) {
            if (c != '[') {
                throw unexpected(c, "nothing after the array");
            }
            c = token();
            if (c != ']') {
                open = true;
                return object(c);
            }
        }
        return null;
    }

    @Override
    public InputException fault(String cause) {
        return source.fault(objectLine, cause);
    }

    private DynamicEvent object(int first) {
        if (first != '{') {
            throw unexpected(first, "an object, such as {\"value\": 1}");
        }
        objectLine = line;
        long objectColumn = column;
        int length = collect();
        try {
            return DynamicEvent.fromJson(object, 0, length);
        } catch (FormatException e) {
            String message = String.valueOf(e.getMessage());
            Matcher place = PLACE.matcher(message);
            if (!place.find()) {
                throw fault(message);
            }
            long down = place.group(1) == null ? 0 : Long.parseLong(place.group(1)) - 1;
            long across = Long.parseLong(place.group(2)) + (down == 0 ? objectColumn - 1 : 0);
            throw malformed(objectLine + down, across, message.substring(place.end()));
        }
    }

    /** Copies an object whose brace has been read. A broken one is copied as far as the parser needs to explain it. */
    private int collect() {
        object[0] = '{';
        int length = 1;
        boolean inString = false;
        boolean escaped = false;
        for (int depth = 1; depth > 0; ) {
            int c = read();
            if (c < 0) {
                break;
            }
            if (length == object.length) {
                if (length == Lines.LIMIT) {
                    throw fault("the object that starts here is not closed within " + Units.formatSize(Lines.LIMIT));
                }
                object = Arrays.copyOf(object, 2 * length);
            }
            object[length++] = (byte) c;
            if (inString && c == '\n') {
                break;
            } else if (escaped) {
                escaped = false;
            } else if (c == '"') {
                inString = !inString;
            } else if (inString) {
                escaped = c == '\\';
            } else if (c == '{' || c == '}') {
                depth += c == '{' ? 1 : -1;
            }
        }
        return length;
    }

    private int token() {
        int c = read();
        while (c == ' ' || c == '\t' || c == '\n') {
            c = read();
        }
        return c;
    }

    /** Returns the next byte, or -1 at the end. Every kind of line break comes as one LF. */
    private int read() {
        int c = readRaw();
        if (afterReturn && c == '\n') {
            c = readRaw();
        }
        afterReturn = c == '\r';
        if (c == '\r' || c == '\n') {
            line++;
            column = 0;
            return '\n';
        }
        if ((c & 0xC0) != 0x80) {
            column++;
        }
        return c;
    }

    private int readRaw() {
        if (position == filled) {
            position = 0;
            try {
                filled = source.read(buffer, 0, buffer.length);
            } catch (IOException e) {
                throw source.fault(line, Messages.reason(e));
            }
        }
        return filled < 0 ? -1 : buffer[position++] & 0xFF;
    }

    private InputException unexpected(int c, String expected) {
        if (c < 0) {
            return malformed(line, column, "the text ends before the array is closed");
        } else if (c == 0) {
            return source.fault(line, "holds zero bytes, like UTF-16 with no byte order mark; convert it to UTF-8");
        }
        return malformed(line, column, "expected " + expected + (c < 0x7F ? ", but found '" + (char) c + "'" : ""));
    }

    private InputException malformed(long atLine, long atColumn, String cause) {
        return source.fault(atLine, "bad JSON at column " + atColumn + ": " + cause);
    }
}
