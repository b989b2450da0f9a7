package io.tidegate.cli.text;

import io.tidegate.DynamicEvent;
import io.tidegate.cli.base.Output;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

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

    /** Returns one for standard output. Files and pipes get an event's text exactly, but a terminal would obey it. */
    static EventWriter on(Output out, boolean csv) throws IOException {
        if (!Output.isTerminal()) {
            return csv ? csv(out) : jsonLines(out);
        }
        var bytes = new ByteArrayOutputStream();
        EventWriter exact = csv ? csv(bytes) : jsonLines(bytes);
        return event -> {
            exact.write(event);
            out.print(List.of(bytes.toString(StandardCharsets.UTF_8).split("\n")));
            bytes.reset();
        };
    }
}
