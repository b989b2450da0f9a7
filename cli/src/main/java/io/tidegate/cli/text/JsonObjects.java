package io.tidegate.cli.text;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads objects that are not one to a line: the members of arrays, or indented objects one after another. Jackson finds
 * where each ends, so an array may be of any length, and its text is then read as a line of JSON Lines is. It belongs to
 * the thread that reads.
 */
final class JsonObjects implements EventReader {
    private static final Pattern PLACE = Pattern.compile("^bad JSON at (?:line (\\d+), )?column (\\d+): ");
    private static final String OBJECT = "expected an object, such as {\"value\": 1}";
    private static final String NOTHING = "expected nothing after the array";

    private final Source source;
    private final boolean inArrays;
    private final Recording recording = new Recording();
    private final JsonParser parser;
    private boolean open;
    private long objectLine = 1;

    JsonObjects(Source source, boolean inArrays) {
        this.source = source;
        this.inArrays = inArrays;
        try {
            parser = UnlimitedJson.FACTORY.createParser(recording);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public @Nullable DynamicEvent next() {
        try {
            for (JsonToken token = nextToken(); token != null; token = nextToken()) {
                if (token == JsonToken.START_OBJECT && open == inArrays) {
                    return object();
                } else if (token != (open ? JsonToken.END_ARRAY : JsonToken.START_ARRAY) || !inArrays) {
                    throw malformed(parser.currentTokenLocation(), open == inArrays ? OBJECT : NOTHING);
                }
                open = !open;
            }
            return null;
        } catch (IOException e) {
            throw source.fault(parser.currentLocation().getLineNr(), Messages.reason(e));
        }
    }

    @Override
    public InputException fault(String cause) {
        return source.fault(objectLine, cause);
    }

    /** Moves on between objects, and says in plain words what is wrong there. */
    private @Nullable JsonToken nextToken() throws IOException {
        boolean afterObject = parser.hasToken(JsonToken.END_OBJECT);
        recording.keepFrom(offset());
        try {
            return parser.nextToken();
        } catch (JsonProcessingException e) {
            String rest = recording.upTo(recording.end()).strip();
            String cause = open == inArrays ? OBJECT : NOTHING;
            if (open && (rest.isEmpty() || rest.equals(","))) {
                cause = "the text ends before the array is closed";
            } else if (open && afterObject && !rest.startsWith(",")) {
                cause = "expected ',' or ']' after the object";
            }
            throw malformed(Objects.requireNonNullElse(e.getLocation(), parser.currentLocation()), cause);
        }
    }

    private DynamicEvent object() throws IOException {
        JsonLocation start = parser.currentTokenLocation();
        objectLine = start.getLineNr();
        recording.keepFrom(offset() - 1);
        try {
            parser.skipChildren();
        } catch (JsonProcessingException e) {
            // Only for its errors, which are in plain words.
            parse(recording.upTo(recording.end()), start.getColumnNr());
            throw fault(e.getOriginalMessage());
        }
        return parse(recording.upTo(offset()), start.getColumnNr());
    }

    private DynamicEvent parse(String object, long column) {
        source.checkDecoded(object, objectLine, column);
        try {
            // Its errors count lines by LF alone.
            return DynamicEvent.fromJson(object.replace("\r\n", "\n").replace('\r', '\n'));
        } catch (FormatException e) {
            String message = String.valueOf(e.getMessage());
            Matcher place = PLACE.matcher(message);
            if (!place.find()) {
                throw fault(message);
            }
            long down = place.group(1) == null ? 0 : Long.parseLong(place.group(1)) - 1;
            long across = Long.parseLong(place.group(2)) + (down == 0 ? column - 1 : 0);
            throw malformed(objectLine + down, across, message.substring(place.end()));
        }
    }

    private long offset() {
        return parser.currentLocation().getCharOffset();
    }

    private InputException malformed(JsonLocation at, String cause) {
        return malformed(at.getLineNr(), at.getColumnNr(), cause);
    }

    private InputException malformed(long line, long column, String cause) {
        return source.fault(line, "bad JSON at column " + column + ": " + cause);
    }

    /** Feeds the parser, and keeps the text that it has been given since an offset. */
    private final class Recording extends Reader {
        private final StringBuilder text = new StringBuilder();
        private long dropped;
        private int start;

        void keepFrom(long offset) {
            start = (int) (offset - dropped);
        }

        long end() {
            return dropped + text.length();
        }

        String upTo(long offset) {
            return text.substring(start, (int) (offset - dropped));
        }

        @Override
        public int read(char[] target, int offset, int length) throws IOException {
            if (start > 0) {
                text.delete(0, start);
                dropped += start;
                start = 0;
            }
            if (text.length() > Lines.LIMIT) {
                throw fault("the object that starts here is not closed within " + Units.formatSize(Lines.LIMIT));
            }
            int count = source.read(target, offset, length);
            text.append(target, offset, Math.max(count, 0));
            return count;
        }

        @Override
        public void close() {
            // The source is the caller's.
        }
    }
}
