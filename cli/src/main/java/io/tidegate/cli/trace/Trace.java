package io.tidegate.cli.trace;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.cli.base.Messages;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a receiver recorded. Times are nanoseconds since the Unix epoch.
 *
 * @param windows those in which a chunk started
 * @param chunks every read
 * @param pulls every event that was pulled, or whose pull failed
 */
public record Trace(List<Span> windows, List<Chunk> chunks, List<Pull> pulls) {
    private static final long VERSION = 1;

    /** The time from {@code start} up to, but not including, {@code end}. */
    public record Span(long start, long end) {
        /** Tells whether the instant lies inside. */
        public boolean holds(long time) {
            return start <= time && time < end;
        }
    }

    /** Names one event. */
    public record Event(String peer, String stream, long sequence) {}

    /** One read of a part of an event. */
    public record Chunk(Event event, long bytes, Span span) {}

    /** The whole transfer of an event, which had waited since it was {@code announced}. */
    public record Pull(Event event, long bytes, long announced, Span span, boolean failed) {}

    /** Reads a trace, skipping lines of unknown types. */
    public static Trace read(Path file) {
        var trace = new Trace(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        long number = 1;
        try (BufferedReader lines = Files.newBufferedReader(file)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
                trace.add(AttrList.fromJson(line));
            }
        } catch (IOException e) {
            throw new TidegateException("cannot read the trace " + file + ": " + Messages.reason(e), e);
        } catch (AttrException e) {
            throw new TidegateException(file + ", line " + number + ": " + e.getMessage(), e);
        }
        return new Trace(List.copyOf(trace.windows), List.copyOf(trace.chunks), List.copyOf(trace.pulls));
    }

    /** Returns for how long at least one chunk was in flight. */
    public long busyNanos() {
        long busy = 0;
        long counted = Long.MIN_VALUE;
        for (Span span : chunks.stream()
                .map(Chunk::span)
                .sorted(Comparator.comparingLong(Span::start))
                .toList()) {
            busy += Math.max(0, span.end() - Math.max(span.start(), counted));
            counted = Math.max(counted, span.end());
        }
        return busy;
    }

    private void add(AttrList line) {
        switch (line.get(Key.text("type"))) {
            case "trace" -> {
                long version = number(line, "version");
                if (version != VERSION) {
                    throw new AttrException("the trace has version " + version + ", and this command reads " + VERSION);
                }
            }
            case "window" -> windows.add(span(line));
            case "chunk" -> chunks.add(new Chunk(event(line), number(line, "bytes"), span(line)));
            case "pull" ->
                pulls.add(new Pull(
                        event(line),
                        number(line, "bytes"),
                        number(line, "announced"),
                        span(line),
                        line.has("failure")));
            default -> {}
        }
    }

    private static Event event(AttrList line) {
        return new Event(line.get(Key.text("peer")), line.get(Key.text("stream")), number(line, "sequence"));
    }

    private static Span span(AttrList line) {
        return new Span(number(line, "start"), number(line, "end"));
    }

    private static long number(AttrList line, String name) {
        return line.get(Key.integer(name, Long.MIN_VALUE, Long.MAX_VALUE));
    }
}
