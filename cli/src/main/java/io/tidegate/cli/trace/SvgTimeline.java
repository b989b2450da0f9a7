package io.tidegate.cli.trace;

import io.tidegate.attr.Units;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.trace.Timeline.Lane;
import io.tidegate.cli.trace.Trace.Span;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** Draws a timeline. The picture grows with the producers, but not with the chunks. It belongs to one thread. */
final class SvgTimeline {
    private static final int MARGIN = 16;
    private static final int LEFT = 190;
    private static final int PLOT = 840;
    private static final int WIDTH = 1220;
    private static final int TOP = 116;
    private static final double THINNEST = 1.5;
    private static final int MOST_TICKS = 10;
    private static final int NAME_LETTERS = 22;
    private static final int SCHEDULE_LETTERS = 150;

    /** Periods of up to this many pixels would show only as a moire. */
    private static final int BLUR = 3;

    private static final String WINDOW = "#d9eedd";
    private static final String WAITING = "#e69f00";
    private static final String PULLING = "#0b5fa5";
    private static final String HELD = "#a2479b";
    private static final String PAUSED = "#d9b3d6";
    private static final String GREY = "fill=\"#616e7c\"";
    private static final String RULE = "stroke=\"#1f2933\" stroke-opacity=\"0.12\"";

    private final Timeline timeline;
    private final List<Lane> lanes;
    private final Span view;
    private final long origin;
    private final long pixel;
    private final int laneHeight;
    private final int bottom;
    private final Svg svg;

    private SvgTimeline(Timeline timeline, Span view) {
        this.timeline = timeline;
        this.view = view;
        lanes = timeline.lanes();
        origin = timeline.extent().start();
        pixel = (view.end() - view.start()) / PLOT;
        laneHeight = Math.max(16, Math.min(44, 640 / lanes.size()));
        bottom = TOP + laneHeight * lanes.size();
        svg = new Svg(WIDTH, bottom + 52, "Pulls and their windows");
    }

    /** Returns the SVG document for a part of a timeline that has at least one lane. */
    static String draw(Timeline timeline, Span view) {
        return new SvgTimeline(timeline, view).draw();
    }

    private String draw() {
        heading();
        legend();
        bars("windows", timeline.windows(view, BLUR * pixel), (TOP + bottom) / 2.0, bottom - TOP, WINDOW);
        axis();
        for (int i = 0; i < lanes.size(); i++) {
            lane(lanes.get(i), TOP + i * laneHeight);
        }
        yieldLimit();
        return svg.finish();
    }

    /** One line across all lanes, from nothing at their foot to its highest at their top. */
    private void yieldLimit() {
        NavigableMap<Long, Long> limits = timeline.yieldLimits.subMap(view.start(), true, view.end(), true);
        long most = limits.values().stream().reduce(1L, Math::max);
        var steps = new StringBuilder();
        for (var limit = limits.firstEntry(); limit != null; limit = limits.higherEntry(limit.getKey() + pixel)) {
            steps.append(steps.isEmpty() ? 'M' : 'L')
                    .append(Svg.round(x(limit.getKey())))
                    .append(' ')
                    .append(Svg.round(bottom - (double) (bottom - TOP) * limit.getValue() / most));
        }
        if (!limits.isEmpty()) {
            svg.path(steps, "class=\"yield\" fill=\"none\" stroke=\"#1f2933\"");
            svg.text(
                    WIDTH - MARGIN,
                    44,
                    "end",
                    "Black line: the limit of pull.yield, up to " + Units.formatSize(most),
                    GREY);
        }
    }

    private void heading() {
        svg.text(
                MARGIN,
                22,
                "start",
                "Pulls from " + Messages.count(lanes.size(), "producer"),
                "font-size=\"16\" font-weight=\"bold\"");
        List<String> schedules = timeline.schedules(view);
        String text = schedules.isEmpty() ? "No schedule" : String.join("; then ", schedules);
        svg.text(MARGIN, 44, "start", shorten(text, SCHEDULE_LETTERS), GREY);
        svg.text(WIDTH - 110, TOP - 12, "end", "pulled", GREY);
        svg.text(WIDTH - MARGIN, TOP - 12, "end", "longest wait", GREY);
    }

    private void legend() {
        int y = 72;
        key(LEFT, y, 16, WINDOW, "window");
        key(LEFT + 100, y, 4, WAITING, "waiting");
        key(LEFT + 200, y, 14, PULLING, "pulling");
        key(LEFT + 300, y, 4, HELD, "held by the producer");
        cross(LEFT + 490, y);
        svg.text(LEFT + 502, y, "start", "failed pull", "");
        key(LEFT + 590, y, 4, PAUSED, "paused before a hold");
        if (timeline.blursWindows(view, BLUR * pixel)) {
            svg.text(WIDTH - MARGIN, 22, "end", "Windows are too close to draw apart; zoom in with --range", GREY);
        }
    }

    private void key(int x, int y, int height, String colour, String meaning) {
        svg.rect(x, y - height / 2.0, 22, height, "fill=\"" + colour + "\"");
        svg.text(x + 28, y, "start", meaning, "");
    }

    /** The labels are above the lanes too, since the foot of a tall picture is out of sight. */
    private void axis() {
        long step = tickStep(view.end() - view.start());
        int scale = step >= 100_000_000 ? 9 : step >= 100_000 ? 6 : 3;
        String unit = scale == 9 ? "s" : scale == 6 ? "ms" : "\u00b5s";
        var grid = new StringBuilder(Svg.move(LEFT, TOP) + "h" + PLOT);
        for (long tick = -Math.floorDiv(origin - view.start(), step) * step;
                tick <= view.end() - origin;
                tick += step) {
            double x = x(origin + tick);
            String label = BigDecimal.valueOf(tick, scale).stripTrailingZeros().toPlainString();
            grid.append(Svg.move(x, TOP - 3)).append('V').append(bottom + 3);
            svg.text(x, TOP - 12, "middle", label, GREY);
            svg.text(x, bottom + 14, "middle", label, GREY);
        }
        svg.path(grid, RULE);
        Instant zero = Instant.EPOCH.plusNanos(origin).truncatedTo(ChronoUnit.MILLIS);
        svg.text(LEFT + PLOT / 2.0, bottom + 34, "middle", "time (" + unit + ") since " + zero, GREY);
    }

    /** Returns 1, 2 or 5 times a power of ten. */
    private static long tickStep(long length) {
        long power = 1;
        while (length / power > 5 * MOST_TICKS) {
            power *= 10;
        }
        long steps = length / power;
        return power * (steps <= MOST_TICKS ? 1 : steps <= 2 * MOST_TICKS ? 2 : 5);
    }

    private void lane(Lane lane, int top) {
        double middle = top + laneHeight * 0.56;
        svg.open("lane", lane.peer);
        svg.path(Svg.move(MARGIN, top + laneHeight) + "H" + (WIDTH - MARGIN), RULE);
        svg.text(LEFT - 10, middle, "end", shorten(lane.peer, NAME_LETTERS), "");
        bars("waiting", lane.offered, middle, laneHeight * 0.15, WAITING);
        bars("pulling", lane.pulling, middle, laneHeight * 0.5, PULLING);
        bars("paused", lane.paused, top + laneHeight * 0.17, laneHeight * 0.14, PAUSED);
        bars("held", lane.held, top + laneHeight * 0.17, laneHeight * 0.14, HELD);
        failures(lane, middle);
        svg.text(WIDTH - 110, middle, "end", Units.formatSize(lane.bytes), "");
        svg.text(WIDTH - MARGIN, middle, "end", Units.formatDuration(Duration.ofNanos(lane.longestWait)), "");
        svg.close();
    }

    /** Gaps under a pixel are closed, and what would be too thin to see is widened. */
    private void bars(String kind, Spans spans, double middle, double height, String colour) {
        var steps = new StringBuilder();
        for (Span span : spans.union(view, pixel)) {
            double x = x(span.start());
            steps.append(Svg.move(x, middle)).append('h').append(Svg.round(Math.max(THINNEST, x(span.end()) - x)));
        }
        svg.path(steps, "class=\"" + kind + "\" stroke=\"" + colour + "\" stroke-width=\"" + Svg.round(height) + "\"");
    }

    /** Failures that would hide one another share a cross. */
    private void failures(Lane lane, double middle) {
        Map.Entry<Long, String> failure = lane.failures.ceilingEntry(view.start());
        while (failure != null && failure.getKey() <= view.end()) {
            long until = failure.getKey() + 6 * pixel;
            int others =
                    lane.failures.subMap(failure.getKey(), false, until, true).size();
            svg.open("failed", shorten(failure.getValue(), 300) + (others == 0 ? "" : " (and " + others + " more)"));
            cross(x(failure.getKey()), middle);
            svg.close();
            failure = lane.failures.higherEntry(until);
        }
    }

    private void cross(double x, double y) {
        String steps = Svg.move(x - 4, y - 4) + "l8 8m0 -8l-8 8";
        svg.path(steps, "stroke=\"#fff\" stroke-width=\"4.5\" stroke-linecap=\"round\"");
        svg.path(steps, "stroke=\"#d11124\" stroke-width=\"2.2\" stroke-linecap=\"round\"");
    }

    private double x(long time) {
        return LEFT + (double) (time - view.start()) / (view.end() - view.start()) * PLOT;
    }

    /** Keeps both ends, because hosts tend to differ in their last letters. */
    private static String shorten(String text, int letters) {
        int[] points = text.codePoints().toArray();
        int half = letters / 2;
        return points.length <= letters
                ? text
                : new String(points, 0, half) + "\u2026" + new String(points, points.length - half + 1, half - 1);
    }
}
