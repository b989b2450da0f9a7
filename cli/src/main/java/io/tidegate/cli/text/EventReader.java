package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.cli.base.InputException;
import org.jspecify.annotations.Nullable;

/** Gives the events in a text, each as soon as it is complete. It belongs to the thread that reads. */
public interface EventReader {
    /** Returns the next event, or null at the end. Malformed input is an {@link InputException}. */
    @Nullable
    DynamicEvent next();

    /** Returns an error that points at the latest event. */
    InputException fault(String cause);

    /** Tells the format by the first characters, for which it may have to wait. */
    static EventReader of(Source source, CsvOptions options) {
        // Zeros are valid UTF-8, so decoding lets such text through.
        if (source.peek(0) == 0 || source.peek(1) == 0) {
            throw source.fault(
                    1, "holds zero bytes, like UTF-16 with no byte order mark; give --encoding UTF-16LE or UTF-16BE");
        }
        int first = source.skip(0, " \t\r\n");
        int mark = source.peek(first);
        if (options.headerLine() > 0 || !options.columns().isEmpty() || (mark >= 0 && mark != '{' && mark != '[')) {
            return new CsvReader(source, options);
        }
        if (mark == '{') {
            int second = source.peek(source.skip(first + 1, " \t"));
            if (second == '\n' || second == '\r') {
                return new JsonObjects(source, false);
            }
        }
        return mark == '[' ? new JsonObjects(source, true) : new JsonLines(source);
    }
}
