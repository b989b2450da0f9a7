package io.tidegate.benchmarks.windows;

import java.util.ArrayList;
import java.util.List;

/** One target, and whether a measurement met it. */
record Verdict(boolean met, String text) {
    static List<Verdict> on(Interference.Result result) {
        List<Verdict> verdicts = new ArrayList<>();
        double harm = result.slowdown(Mode.UNSCHEDULED);
        verdicts.add(of(harm >= 3, "unscheduled: p99 is %.2f times that with no staging (at least 3)", harm));
        for (Mode mode : Mode.SCHEDULED) {
            double slowdown = result.slowdown(mode);
            double used = 100 * result.of(mode).capacityUsed(result.goodput());
            verdicts.add(of(
                    slowdown <= 1.1,
                    "%s: p99 is %.2f times that with no staging (at most 1.10)",
                    mode.label,
                    slowdown));
            verdicts.add(
                    of(used >= 90, "%s: %.1f%% of the windows' capacity is used (at least 90%%)", mode.label, used));
        }
        return verdicts;
    }

    static Verdict on(Crossings crossings) {
        double inside = 100 * crossings.shareInside();
        return of(
                inside >= 98,
                "%s: %.2f%% of %.0f MB crossed inside the windows (at least 98%%)",
                crossings.transport().label,
                inside,
                crossings.bytes() / 1e6);
    }

    @Override
    public String toString() {
        return (met ? "met     " : "MISSED  ") + text;
    }

    private static Verdict of(boolean met, String format, Object... values) {
        return new Verdict(met, Text.format(format, values));
    }
}
