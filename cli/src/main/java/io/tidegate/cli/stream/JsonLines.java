package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads one event from each line that is not blank. It belongs to the thread that reads. */
final class JsonLines {
    private final Lines lines;

    JsonLines(String name, InputStream source) {
        lines = new Lines(name, source);
    }

    /** Returns the next event, or null at the end. A malformed line is an {@code InputException}. */
    @Nullable
    DynamicEvent next() {
        while (lines.next()) {
            byte[] bytes = lines.bytes();
            int first = lines.start();
            while (first < lines.end() && (bytes[first] == ' ' || bytes[first] == '\t')) {
                first++;
            }
            if (first < lines.end()) {
                return parse(bytes, first);
            }
        }
        return null;
    }

    private DynamicEvent parse(byte[] bytes, int first) {
        int end = lines.end();
        // Checked first, because a JSON parser may guess the encoding from such zeros, and half succeed.
        if (bytes[first] == 0 || (first + 1 < end && bytes[first + 1] == 0)) {
            throw lines.fault("holds zero bytes, like UTF-16 with no byte order mark; convert the input to UTF-8");
        }
        try {
            return DynamicEvent.fromJson(bytes, lines.start(), end - lines.start());
        } catch (FormatException e) {
            throw lines.fault(e.getMessage() + advice(bytes[first], first + 1 == end));
        }
    }

    private static String advice(byte first, boolean alone) {
        if (first == '[') {
            return "; jq -c '.[]' turns an array into one object a line";
        }
        return first == '{' && alone ? "; jq -c . puts each object on one line" : "";
    }
}
