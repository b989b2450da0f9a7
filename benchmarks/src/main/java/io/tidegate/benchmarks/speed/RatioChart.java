package io.tidegate.benchmarks.speed;

import io.tidegate.benchmarks.speed.Result.Verdict;
import java.util.List;
import java.util.Locale;

/** Draws every ratio that has a target, as SVG, turned so that better is always to the right. For one thread. */
final class RatioChart {
    private static final int WIDTH = 1060;
    private static final int LEFT = 420;
    private static final int PLOT = 380;
    private static final int TOP = 64;
    private static final int ROW = 22;

    /** The axis runs over this many doublings each way, and a longer bar stops at its end. */
    private static final int DOUBLINGS = 4;

    private static final String INK = "#1f2328";
    private static final String GRID = "#d8dee4";
    private static final String MET = "#6aa6d8";
    private static final String LEVEL = "#b6bec7";
    private static final String MISSED = "#e39a5b";

    private final StringBuilder body = new StringBuilder();

    private RatioChart() {}

    static String draw(Report report) {
        List<Result> rows = report.rows().stream()
                .filter(row -> row.peer() != null && row.target() != null)
                .toList();
        var chart = new RatioChart();
        int bottom = TOP + rows.size() * ROW;
        chart.axis(bottom);
        for (int i = 0; i < rows.size(); i++) {
            chart.row(rows.get(i), TOP + i * ROW + ROW / 2);
        }
        chart.legend(bottom + 22);
        chart.text(10, bottom + 46, "start", String.join("; ", report.machines()) + ". No RDMA hardware.");
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="sans-serif" font-size="12" fill="%3$s">
                <title>Tidegate beside its peers</title>
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="24" font-size="14" font-weight="bold">Tidegate's speed as a multiple of its peer's \
                (further right is better)</text>
                %4$s</svg>
                """, WIDTH, bottom + 60, INK, chart.body);
    }

    private void axis(int bottom) {
        for (int power = -DOUBLINGS; power <= DOUBLINGS; power++) {
            double x = positionOf(Math.pow(2, power));
            rect(x - 0.5, x + 0.5, TOP, bottom - TOP, power == 0 ? INK : GRID);
            text(x, TOP - 8, "middle", power < 0 ? "1/" + (1 << -power) : (1 << power) + "×");
        }
    }

    private void row(Result row, int y) {
        Series peer = row.peer();
        Target target = row.target();
        Spread ratio = row.ratio();
        if (peer == null || target == null) {
            return;
        }
        text(LEFT - 10, y + 4, "end", row.work() + " (" + row.mode().replace(", pinned", "") + ")");
        if (ratio == null) {
            text(LEFT + PLOT + 10, y + 4, "start", "not measured");
            return;
        }
        int turn = target.kind() == Target.Kind.AT_LEAST ? 1 : -1;
        double speed = Math.pow(ratio.median(), turn);
        String colour = row.verdict() == Verdict.MET ? MET : row.verdict() == Verdict.LEVEL ? LEVEL : MISSED;
        rect(positionOf(1), positionOf(speed), y - 7, 14, colour);
        rect(positionOf(Math.pow(ratio.least(), turn)), positionOf(Math.pow(ratio.most(), turn)), y - 0.5, 1, INK);
        mark(positionOf(Math.pow(target.bound(), turn)), y);
        text(LEFT + PLOT + 10, y + 4, "start", Table.number(speed) + "× " + peer.contender());
    }

    private void legend(int y) {
        rect(LEFT - 60, LEFT - 46, y - 7, 14, MET);
        text(LEFT - 40, y + 4, "start", "met");
        rect(LEFT, LEFT + 14, y - 7, 14, LEVEL);
        text(LEFT + 20, y + 4, "start", "level");
        rect(LEFT + 60, LEFT + 74, y - 7, 14, MISSED);
        text(LEFT + 80, y + 4, "start", "missed");
        mark(LEFT + 146, y);
        text(LEFT + 156, y + 4, "start", "target");
        rect(LEFT + 210, LEFT + 234, y - 0.5, 1, INK);
        text(LEFT + 240, y + 4, "start", "worst to best round");
    }

    private static double positionOf(double speed) {
        double doublings = Math.max(-DOUBLINGS, Math.min(DOUBLINGS, Math.log(speed) / Math.log(2)));
        return LEFT + PLOT * (doublings + DOUBLINGS) / (2 * DOUBLINGS);
    }

    private void mark(double x, int y) {
        body.append(String.format(Locale.ROOT, "<path d=\"M%.1f %dl4 5l-4 5l-4-5z\"/>\n", x, y - 5));
    }

    private void rect(double from, double to, double y, double height, String colour) {
        body.append(String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                Math.min(from, to),
                y,
                Math.abs(to - from),
                height,
                colour));
    }

    private void text(double x, double y, String anchor, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
        body.append(String.format(
                Locale.ROOT, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, escaped));
    }
}
