package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import java.io.IOException;
import java.io.OutputStream;

/** Prints events. It keeps nothing back, and never flushes its stream. It belongs to the thread that writes. */
@FunctionalInterface
public interface EventWriter {
    /** Writes all of an event, or none of it and throws {@link UnwritableException}. */
    void write(DynamicEvent event) throws IOException;

    /** Returns one that prints an object a line. */
    static EventWriter jsonLines(OutputStream out) {
        return event -> {
            event.writeJson(out);
            out.write('\n');
        };
    }

    /** Returns one that prints a header, and then a row for each event. */
    static EventWriter csv(OutputStream out) throws IOException {
        return new CsvWriter(out);
    }
}
