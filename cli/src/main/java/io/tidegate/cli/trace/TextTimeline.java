package io.tidegate.cli.trace;

import io.tidegate.attr.Units;
import io.tidegate.cli.trace.Trace.Chunk;
import io.tidegate.cli.trace.Trace.Pull;
import io.tidegate.cli.trace.Trace.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Draws a trace in ASCII: a row of windows, then a row for each pull. Immutable. */
public final class TextTimeline {
    private static final int MAX_COLUMNS = 60;
    private static final int TICK = 10;

    /** Columns are a round time long and start on a multiple of it, so that round windows have sharp edges. */
    private final long step;

    private final long origin;
    private final int columns;

    private TextTimeline(long first, long last) {
        long candidate = 1_000_000;
        for (int i = 0; last / candidate - first / candidate >= MAX_COLUMNS; i++) {
            candidate = i % 3 == 1 ? candidate / 2 * 5 : candidate * 2;
        }
        step = candidate;
        origin = first / step * step;
        columns = (int) ((last - origin) / step) + 1;
    }

    /** Returns the lines of the drawing, or none if nothing was pulled. */
    public static List<String> draw(Trace trace, Function<Trace.Event, String> label) {
        if (trace.pulls().isEmpty()) {
            return List.of();
        }
        long first = trace.pulls().stream().mapToLong(Pull::announced).min().orElseThrow();
        long last = trace.pulls().stream().mapToLong(p -> p.span().end()).max().orElseThrow();
        return new TextTimeline(first, Math.max(first, last)).rows(trace, label);
    }

    private List<String> rows(Trace trace, Function<Trace.Event, String> label) {
        int width = trace.pulls().stream()
                .mapToInt(pull -> label.apply(pull.event()).length())
                .reduce("window".length(), Math::max);
        char[] windows = blank();
        for (Span window : trace.windows()) {
            paint(windows, window, '=');
        }
        List<String> rows = new ArrayList<>();
        rows.add(row("", width, axis()));
        rows.add(row("window", width, new String(windows)));
        for (Pull pull : trace.pulls().stream()
                .sorted(Comparator.comparingLong(Pull::announced))
                .toList()) {
            char[] cells = blank();
            paint(cells, new Span(pull.announced(), pull.span().end()), '.');
            for (Chunk chunk : trace.chunks()) {
                if (chunk.event().equals(pull.event())) {
                    paint(cells, chunk.span(), '#');
                }
            }
            rows.add(row(label.apply(pull.event()), width, new String(cells).stripTrailing())
                    + (pull.failed() ? " failed" : ""));
        }
        rows.add("");
        rows.add("= window open   . announced, waiting   # being pulled   (a column is " + time(1) + ")");
        return rows;
    }

    private String axis() {
        var axis = new StringBuilder("|0");
        for (int column = TICK; column < columns; column += TICK) {
            axis.append(" ".repeat(Math.max(0, column - axis.length())));
            axis.append('|').append(time(column));
        }
        return axis.toString();
    }

    private String time(int column) {
        return Units.formatDuration(Duration.ofNanos(column * step));
    }

    private char[] blank() {
        char[] cells = new char[columns];
        Arrays.fill(cells, ' ');
        return cells;
    }

    private void paint(char[] cells, Span span, char mark) {
        long from = Math.floorDiv(span.start() - origin, step);
        long to = Math.max(from, Math.floorDiv(span.end() - 1 - origin, step));
        for (long column = Math.max(from, 0); column <= Math.min(to, columns - 1); column++) {
            cells[(int) column] = mark;
        }
    }

    private static String row(String label, int width, String cells) {
        return (label + " ".repeat(width - label.length() + 2) + cells).stripTrailing();
    }
}
