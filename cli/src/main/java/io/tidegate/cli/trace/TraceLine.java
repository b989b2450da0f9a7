package io.tidegate.cli.trace;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.trace.Trace.Chunk;
import io.tidegate.cli.trace.Trace.Event;
import io.tidegate.cli.trace.Trace.Pull;
import io.tidegate.cli.trace.Trace.Span;
import java.util.Map;

/** One line of a trace. A field is checked when it is asked for, so that unknown ones can hold anything. */
record TraceLine(Map<String, Object> fields) {
    /** The year 2116. Below it, the sum of a time and a period cannot overflow. */
    static final long LARGEST = Long.MAX_VALUE / 2;

    String type() {
        return text("type");
    }

    /** The times are from a wall clock, which may have been set back between the two. */
    Span span() {
        long start = number("start");
        return new Span(start, Math.max(start, number("end")));
    }

    Chunk chunk() {
        return new Chunk(event(), number("bytes"), span());
    }

    Pull pull() {
        Span span = span();
        return new Pull(
                event(),
                number("bytes"),
                Math.min(number("announced"), span.start()),
                span,
                fields.containsKey("failure"));
    }

    String text(String name) {
        if (fields.get(name) instanceof String text) {
            return text;
        }
        throw wrong(name, "text");
    }

    long number(String name) {
        if (fields.get(name) instanceof Long number && number >= 0 && number <= LARGEST) {
            return number;
        }
        throw wrong(name, "a whole number from 0 to " + LARGEST);
    }

    private Event event() {
        return new Event(text("peer"), text("stream"), number("sequence"));
    }

    private InputException wrong(String name, String expected) {
        return new InputException(
                "the field '" + name + "' " + (fields.containsKey(name) ? "must be " + expected : "is missing"));
    }
}
