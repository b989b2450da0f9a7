package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.cli.base.InputException;
import org.jspecify.annotations.Nullable;

/** Reads one event from each line that is not blank. It belongs to the thread that reads. */
final class JsonLines implements EventReader {
    private final Lines lines;

    JsonLines(Source source) {
        lines = new Lines(source);
    }

    @Override
    public @Nullable DynamicEvent next() {
        while (lines.next()) {
            if (!isBlank(lines.text())) {
                return parse();
            }
        }
        return null;
    }

    @Override
    public InputException fault(String cause) {
        return lines.fault(cause);
    }

    private static boolean isBlank(String line) {
        return line.isBlank() && line.chars().allMatch(c -> c == ' ' || c == '\t');
    }

    private DynamicEvent parse() {
        try {
            return DynamicEvent.fromJson(lines.text());
        } catch (FormatException e) {
            throw fault(String.valueOf(e.getMessage()));
        }
    }
}
