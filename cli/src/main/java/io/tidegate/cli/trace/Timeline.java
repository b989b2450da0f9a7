package io.tidegate.cli.trace;

import io.tidegate.attr.AttrList;
import io.tidegate.cli.trace.Trace.Chunk;
import io.tidegate.cli.trace.Trace.Pull;
import io.tidegate.cli.trace.Trace.Span;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A trace, sorted into one lane per producer. It belongs to the thread that reads it. */
final class Timeline {
    /** Puts node9 before node10. */
    private static final Comparator<String> SHORTER_FIRST =
            Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

    /** Names are PID@HOST, and this puts them in order of host, then of process. */
    private static final Comparator<String> BY_HOST =
            Comparator.comparing(Timeline::host, SHORTER_FIRST).thenComparing(SHORTER_FIRST);

    /** The bytes that {@code pull.yield} allowed in flight, by time. */
    final NavigableMap<Long, Long> yieldLimits = new TreeMap<>();

    private final Map<String, Lane> lanes = new HashMap<>();
    private final NavigableMap<Long, Rules> schedules = new TreeMap<>();
    private Rules latest = new Rules("", Optional.empty(), new ArrayList<>());
    private long first = Long.MAX_VALUE;
    private long last;

    /** What happened to one producer. */
    static final class Lane {
        final String peer;

        /** From each event's announcement to the end of its pull. */
        final Spans offered = new Spans();

        final Spans pulling = new Spans();
        final Spans held = new Spans();
        final Spans paused = new Spans();
        final NavigableMap<Long, String> failures = new TreeMap<>();
        long bytes;
        long longestWait;

        private Lane(String peer) {
            this.peer = peer;
        }
    }

    /** A schedule, and the windows that the trace lists under it. */
    private record Rules(String text, Optional<Periodic> periodic, List<Span> used) {}

    private Timeline() {
        schedules.put(0L, latest);
    }

    static Timeline read(Path file, Consumer<String> warnings) {
        var timeline = new Timeline();
        TraceReader.read(file, warnings, timeline::add);
        return timeline;
    }

    List<Lane> lanes() {
        return lanes.values().stream()
                .sorted(Comparator.comparing(lane -> lane.peer, BY_HOST))
                .toList();
    }

    /** Returns the time from the first thing that happened in a lane to the last. There must be a lane. */
    Span extent() {
        return new Span(first, Math.max(last, first + 1));
    }

    /** Returns the settings of the schedules that were in force during the view. */
    List<String> schedules(Span view) {
        return inForce(view).values().stream()
                .map(Rules::text)
                .filter(text -> !text.isEmpty())
                .distinct()
                .toList();
    }

    /** Tells whether some period in the view is too short to be drawn at this grain. */
    boolean blursWindows(Span view, long grain) {
        return inForce(view).values().stream()
                .flatMap(rules -> rules.periodic().stream())
                .anyMatch(periodic -> periodic.period() <= grain);
    }

    /** Returns the windows, each cut off where its schedule was replaced. */
    Spans windows(Span view, long grain) {
        var windows = new Spans();
        inForce(view).forEach((at, rules) -> {
            var part = new Span(Math.max(at, view.start()), Math.min(replaced(at), view.end()));
            rules.periodic().ifPresent(periodic -> periodic.addTo(windows, part, grain));
            for (Span used : rules.used()) {
                long start = Math.max(used.start(), part.start());
                long end = Math.min(used.end(), part.end());
                if (start < end) {
                    windows.add(start, end);
                }
            }
        });
        return windows;
    }

    private static String host(String peer) {
        return peer.substring(peer.indexOf('@') + 1);
    }

    private long replaced(long at) {
        return Objects.requireNonNullElse(schedules.higherKey(at), Long.MAX_VALUE);
    }

    private Map<Long, Rules> inForce(Span view) {
        return schedules.subMap(Objects.requireNonNullElse(schedules.floorKey(view.start()), view.start()), view.end());
    }

    private void add(TraceLine line) {
        switch (line.type()) {
            case "schedule" -> {
                String settings = line.text("settings");
                latest = new Rules(settings, Periodic.of(AttrList.parse(settings)), new ArrayList<>());
                schedules.put(line.number("at"), latest);
            }
            case "window" -> latest.used().add(line.span());
            case "chunk" -> add(line.chunk());
            case "pull" -> add(line.pull(), line);
            case "hold", "pause" -> {
                Span span = line.span();
                Lane lane = lane(line.text("peer"), span.start(), span.end());
                (line.type().equals("hold") ? lane.held : lane.paused).add(span.start(), span.end());
            }
            case "yield" -> yieldLimits.put(line.number("at"), line.number("bytes"));
            default -> {}
        }
    }

    private void add(Chunk chunk) {
        Span span = chunk.span();
        Lane lane = lane(chunk.event().peer(), span.start(), span.end());
        lane.pulling.add(span.start(), span.end());
        lane.bytes = Math.min(TraceLine.LARGEST, lane.bytes + chunk.bytes());
    }

    private void add(Pull pull, TraceLine line) {
        long end = pull.span().end();
        Lane lane = lane(pull.event().peer(), pull.announced(), end);
        lane.offered.add(pull.announced(), end);
        lane.longestWait = Math.max(lane.longestWait, pull.span().start() - pull.announced());
        if (pull.failed()) {
            lane.failures.put(end, pull.event().stream() + " " + pull.event().sequence() + ": " + line.text("failure"));
        }
    }

    private Lane lane(String peer, long start, long end) {
        first = Math.min(first, start);
        last = Math.max(last, end);
        return lanes.computeIfAbsent(peer, Lane::new);
    }
}
