package io.tidegate.cli.trace;

import io.tidegate.cli.base.Messages;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a receiver recorded. Times are nanoseconds since the Unix epoch.
 *
 * @param windows those in which a chunk started
 * @param chunks every read
 * @param pulls every event that was pulled, or whose pull failed
 */
public record Trace(List<Span> windows, List<Chunk> chunks, List<Pull> pulls) {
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

    /** Reads a whole trace into memory. */
    public static Trace read(Path file) {
        List<Span> windows = new ArrayList<>();
        List<Chunk> chunks = new ArrayList<>();
        List<Pull> pulls = new ArrayList<>();
        TraceReader.read(file, Messages::say, line -> {
            switch (line.type()) {
                case "window" -> windows.add(line.span());
                case "chunk" -> chunks.add(line.chunk());
                case "pull" -> pulls.add(line.pull());
                default -> {}
            }
        });
        return new Trace(List.copyOf(windows), List.copyOf(chunks), List.copyOf(pulls));
    }

    /** Returns for how long at least one chunk was in flight. */
    public long busyNanos() {
        var spans = new Spans();
        chunks.forEach(chunk -> spans.add(chunk.span().start(), chunk.span().end()));
        return spans.union(new Span(Long.MIN_VALUE, Long.MAX_VALUE), 0).stream()
                .mapToLong(span -> span.end() - span.start())
                .sum();
    }
}
