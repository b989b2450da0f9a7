package io.tidegate.cli.trace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.TextInput;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Reads a trace line by line, and keeps none. It belongs to the thread that reads. */
final class TraceReader {
    private static final long VERSION = 1;
    private static final JsonFactory JSON = new JsonFactory();
    private static final String ADVICE = "a receiver writes one when given --trace FILE";

    private final Path file;
    private final Consumer<String> warnings;
    private boolean begun;
    private boolean exhausted;
    private long skipped;

    /** The line on which the object being read began, or 0 between objects. */
    private int openLine;

    private TraceReader(Path file, Consumer<String> warnings) {
        this.file = file;
        this.warnings = warnings;
    }

    /**
     * Gives each line to {@code lines}, which may reject it with an {@link IllegalArgumentException}.
     *
     * @throws InputException naming the file and the line
     */
    static void read(Path file, Consumer<String> warnings, Consumer<TraceLine> lines) {
        new TraceReader(file, warnings).read(lines);
    }

    private void read(Consumer<TraceLine> lines) {
        try (InputStream in = TextInput.open(file);
                JsonParser parser = JSON.createParser(watched(TextInput.decode(in, StandardCharsets.UTF_8)))) {
            parse(parser, lines);
        } catch (IOException e) {
            throw new InputException("cannot read " + file + ": " + Messages.reason(e));
        }
        if (!begun) {
            throw new InputException(file + " is empty, not a trace; " + ADVICE);
        }
        if (skipped > 0) {
            warnings.accept(file + " lacks " + Messages.count(skipped, "line")
                    + " that the receiver could not write fast enough");
        }
    }

    private void parse(JsonParser parser, Consumer<TraceLine> lines) throws IOException {
        try {
            while (parser.nextToken() != null) {
                openLine = parser.currentTokenLocation().getLineNr();
                accept(object(parser), lines);
                openLine = 0;
            }
        } catch (IllegalArgumentException e) {
            throw new InputException(at(openLine) + e.getMessage());
        } catch (JsonProcessingException e) {
            // The parser asks for more only once it has used all that it has, so this fault is the file's end.
            if (begun && exhausted && openLine > 0) {
                warnings.accept(at(openLine) + "left out, because it is cut short, as when a receiver is killed");
                return;
            }
            int line = openLine > 0 ? openLine : parser.currentLocation().getLineNr();
            throw new InputException(at(line)
                    + (begun ? "not valid JSON; mend or delete the line" : "not JSON, so not a trace; " + ADVICE));
        }
    }

    private void accept(TraceLine line, Consumer<TraceLine> lines) {
        if ("trace".equals(line.fields().get("type"))) {
            if (begun) {
                throw new InputException("a second trace begins here; give each a file of its own");
            }
            if (line.number("version") != VERSION) {
                throw new InputException(
                        "the trace has version " + line.number("version") + ", and this command reads " + VERSION);
            }
            begun = true;
        } else if (!begun) {
            throw new InputException("not the first line of a trace; " + ADVICE);
        } else if (line.type().equals("skipped")) {
            skipped = Math.min(TraceLine.LARGEST, skipped + line.number("lines"));
        } else {
            lines.accept(line);
        }
    }

    private static TraceLine object(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            throw new InputException("expected a JSON object, as on every line of a trace");
        }
        Map<String, Object> fields = new HashMap<>();
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (fields.put(name, value(parser)) != null) {
                throw new InputException("the field '" + name + "' is given twice");
            }
        }
        return new TraceLine(fields);
    }

    /** Returns text or a long, and for any other value just its kind. */
    private static Object value(JsonParser parser) throws IOException {
        JsonToken token = parser.nextToken();
        if (token == JsonToken.VALUE_STRING) {
            if (TextInput.undecodableAt(parser.getText()) >= 0) {
                throw new InputException("not valid UTF-8; mend or delete the line");
            }
            return parser.getText();
        }
        if (token == JsonToken.VALUE_NUMBER_INT && parser.getNumberType() != NumberType.BIG_INTEGER) {
            return parser.getLongValue();
        }
        parser.skipChildren();
        return token;
    }

    private Reader watched(Reader source) {
        return new FilterReader(source) {
            @Override
            public int read(char[] target, int offset, int length) throws IOException {
                int count = super.read(target, offset, length);
                exhausted = count < 0;
                return count;
            }
        };
    }

    private String at(int line) {
        return file + ", line " + line + ": ";
    }
}
