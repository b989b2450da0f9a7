package io.tidegate.benchmarks.windows;

import static io.tidegate.benchmarks.windows.Text.format;

import java.util.Arrays;
import java.util.List;

/** Draws the results as SVG, one part below another. One thread owns it. */
final class Chart {
    private static final int WIDTH = 860;
    private static final int LEFT = 110;
    private static final int ROW = 44;
    private static final int TRACE_HEIGHT = 56;
    private static final int TRACE_WIDTH = 720;
    private static final long TRACE_SPAN = 800 * Cycle.MILLI;
    private static final long BIN = 2 * Cycle.MILLI;
    private static final String INK = "#1f2328";
    private static final String PALE = "#9ec5e8";
    private static final String DARK = "#1f5f9e";
    private static final String STAGED = "#c8691c";
    private static final String WINDOW = "#e3efdc";

    private final StringBuilder body = new StringBuilder();
    private int top = 28;

    void add(Interference.Result result) {
        int right = 560;
        heading(LEFT, "Foreground exchange (lower is better)");
        heading(right, "Staged on " + result.transport().label + " (higher is better)");
        double longest = Arrays.stream(Mode.values())
                .mapToDouble(mode -> result.of(mode).exchanges.percentile(99))
                .max()
                .orElseThrow();
        top += 14;
        for (Mode mode : Mode.values()) {
            Tally tally = result.of(mode);
            double p50 = tally.exchanges.percentile(50);
            double p99 = tally.exchanges.percentile(99);
            String staged = format("%.1f MB/s", tally.bytesPerSecond() / 1e6);
            if (Mode.SCHEDULED.contains(mode)) {
                staged += format(", %.0f%% of capacity", 100 * tally.capacityUsed(result.goodput()));
            }
            text(LEFT - 10, top + 20, "end", mode.label);
            bar(LEFT, top, 330 * p50 / longest, PALE, format("p50 %.2f ms", p50));
            bar(LEFT, top + 16, 330 * p99 / longest, DARK, format("p99 %.2f ms", p99));
            bar(right, top + 8, 170 * tally.bytesPerSecond() / result.goodput(), STAGED, staged);
            top += ROW;
        }
        top += 24;
    }

    void add(List<Crossings> all) {
        heading(LEFT, "Bytes on the link in the last 800 ms, by the interface's counter (windows shaded)");
        top += 14;
        for (Crossings crossings : all) {
            trace(crossings);
            top += TRACE_HEIGHT + 10;
        }
        for (long time = 0; time <= TRACE_SPAN; time += TRACE_SPAN / 8) {
            text(LEFT + widthOf(time), top + 6, "middle", time / Cycle.MILLI + " ms");
        }
        top += 36;
    }

    String toSvg(String caption) {
        text(LEFT, top, "start", caption);
        return format("""
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="sans-serif" font-size="12" fill="%3$s">
                <title>Staging with and without a schedule</title>
                <rect width="100%%" height="100%%" fill="white"/>
                %4$s</svg>
                """, WIDTH, top + 16, INK, body);
    }

    /** Bins the last periods. Bytes are spread evenly between two readings, so that a late one makes no spike. */
    private static double[] bin(List<Crossings.Reading> readings, Timetable timetable) {
        long origin =
                timetable.nextPeriod(readings.get(readings.size() - 1).before()) - timetable.period() - TRACE_SPAN;
        double[] bins = new double[(int) (TRACE_SPAN / BIN)];
        for (int i = 1; i < readings.size(); i++) {
            long from = readings.get(i - 1).before() - origin;
            long to = readings.get(i).before() - origin;
            double bytes =
                    (double) (readings.get(i).bytes() - readings.get(i - 1).bytes());
            for (long start = Math.max(0, from / BIN * BIN); start < Math.min(to, TRACE_SPAN); start += BIN) {
                bins[(int) (start / BIN)] += bytes * (Math.min(to, start + BIN) - Math.max(from, start)) / (to - from);
            }
        }
        return bins;
    }

    private void trace(Crossings crossings) {
        Timetable timetable = crossings.timetable();
        double[] bins = bin(crossings.readings(), timetable);
        for (long opens = timetable.opens(); opens < TRACE_SPAN; opens += timetable.period()) {
            rect(LEFT + widthOf(opens), top, widthOf(timetable.window()), TRACE_HEIGHT, WINDOW);
        }
        double fullest = Math.max(1, Arrays.stream(bins).max().orElseThrow());
        int base = top + TRACE_HEIGHT;
        body.append(format("<path fill=\"%s\" d=\"M%d %d", STAGED, LEFT, base));
        for (double bytes : bins) {
            body.append(format("V%.1fh%.1f", base - 0.85 * TRACE_HEIGHT * bytes / fullest, widthOf(BIN)));
        }
        body.append("V").append(base).append("z\"/>\n");
        rect(LEFT, base, TRACE_WIDTH, 1, INK);
        text(LEFT - 10, top + 26, "end", crossings.label());
        text(LEFT - 10, top + 42, "end", format("%.1f%% inside", 100 * crossings.shareInside()));
    }

    private static double widthOf(long nanos) {
        return (double) TRACE_WIDTH * nanos / TRACE_SPAN;
    }

    private void bar(double x, double y, double width, String colour, String label) {
        rect(x, y, width, 14, colour);
        text(x + width + 6, y + 11, "start", label);
    }

    private void rect(double x, double y, double width, double height, String colour) {
        body.append(format(
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                x, y, width, height, colour));
    }

    private void heading(int x, String text) {
        body.append(format("<text x=\"%d\" y=\"%d\" font-size=\"13\" font-weight=\"bold\">%s</text>\n", x, top, text));
    }

    private void text(double x, double y, String anchor, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        body.append(format("<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, escaped));
    }
}
