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
import java.util.stream.IntStream;

/** Draws a trace in ASCII: a row of windows, then a row for each pull. Immutable. */
public final class TextTimeline {
    private static final int MAX_COLUMNS = 60;
    private static final int TICK = 10;

    /** Columns are a round time long and start on a multiple of it, so that round windows have sharp edges. */
    private final long step;

    private final long origin;
    private final int columns;
    private final boolean cut;

    private TextTimeline(long first, long last, long widestStep) {
        long candidate = 1_000_000;
        for (int i = 0; last / candidate - first / candidate >= MAX_COLUMNS; i++) {
            long wider = i % 3 == 1 ? candidate / 2 * 5 : candidate * 2;
            if (wider > widestStep) {
                break;
            }
            candidate = wider;
        }
        step = candidate;
        origin = first / step * step;
        columns = (int) Math.min(MAX_COLUMNS, (last - origin) / step + 1);
        cut = last - origin >= columns * step;
    }

    /** Returns the lines of the drawing, or none if nothing was pulled. */
    public static List<String> draw(Trace trace, Function<Trace.Event, String> label) {
        if (trace.pulls().isEmpty()) {
            return List.of();
        }
        long first = trace.pulls().stream().mapToLong(Pull::announced).min().orElseThrow();
        long last = trace.pulls().stream().mapToLong(p -> p.span().end()).max().orElseThrow();
        return new TextTimeline(first, Math.max(first, last), shortestGap(trace) / 2).rows(trace, label);
    }

    /** A long trace is cut short, because columns as wide as this gap would merge the windows into one. */
    private static long shortestGap(Trace trace) {
        List<Span> windows = trace.windows();
        return IntStream.range(1, windows.size())
                .mapToLong(i -> windows.get(i).start() - windows.get(i - 1).end())
                .filter(gap -> gap > 0)
                .min()
                .orElse(Long.MAX_VALUE);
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
                .filter(pull -> pull.announced() - origin < columns * step)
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
        if (cut) {
            rows.add("Only the first " + time(columns) + " are drawn.");
        }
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
