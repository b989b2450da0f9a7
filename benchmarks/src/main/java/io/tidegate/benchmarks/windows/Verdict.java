package io.tidegate.benchmarks.windows;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One target, and whether a measurement met it. */
record Verdict(boolean met, String text) {
    static List<Verdict> on(Interference.Result result) {
        List<Verdict> verdicts = new ArrayList<>();
        for (Mode mode : List.of(Mode.UNSCHEDULED, Mode.UNSCHEDULED_FOUR)) {
            double harm = result.slowdown(mode);
            verdicts.add(of(harm > 4, "%s: p99 is %.2f times that with no staging (over 4)", mode.label, harm));
        }
        verdicts.add(onSlowdown(result, Mode.WINDOWS, 1.1));
        verdicts.add(onUse(
                Mode.WINDOWS.label,
                result.of(Mode.WINDOWS).capacityUsed(result.goodput()),
                "the windows' capacity",
                90));
        verdicts.add(onSlowdown(result, Mode.HOLD, 1.02));
        verdicts.add(onUse(Mode.HOLD.label, result.of(Mode.HOLD).capacityUsed(result.goodput()), "the quiet time", 85));
        double wait = result.of(Mode.HOLD).holds.percentile(50);
        verdicts.add(of(wait < 0.1, "holdPulls: it returns in %.3f ms at the median (under 0.1)", wait));
        for (Mode mode : Mode.YIELDING) {
            verdicts.add(onSlowdown(result, mode, 1.25));
            verdicts.add(onUse(mode.label, result.of(mode).idleRate / result.goodput(), "an idle link", 85));
        }
        return verdicts;
    }

    static Verdict onUse(String label, double share, String what, int least) {
        return of(100 * share >= least, "%s: %.1f%% of %s is used (at least %d%%)", label, 100 * share, what, least);
    }

    /** Returns why the machine's own noise would decide the verdicts, if it would. */
    static Optional<String> disturbance(double stealPercent, Samples quiet) {
        double spread = quiet.percentile(99) / quiet.percentile(50);
        return stealPercent <= 2 && spread <= 1.25
                ? Optional.empty()
                : Optional.of(Text.format(
                        "too disturbed to judge: steal time was %.1f%% (at most 2%%), and with no staging p99 was %.2f times p50 (at most 1.25)",
                        stealPercent, spread));
    }

    static Verdict on(Crossings crossings) {
        double inside = 100 * crossings.shareInside();
        return of(
                inside >= 98,
                "%s: %.2f%% of %.0f MB crossed inside the windows (at least 98%%)",
                crossings.label(),
                inside,
                crossings.bytes() / 1e6);
    }

    @Override
    public String toString() {
        return (met ? "met     " : "MISSED  ") + text;
    }

    private static Verdict onSlowdown(Interference.Result result, Mode mode, double most) {
        return of(
                result.slowdown(mode) <= most,
                "%s: p99 is %.3f times that with no staging (at most %.2f)",
                mode.label,
                result.slowdown(mode),
                most);
    }

    private static Verdict of(boolean met, String format, Object... values) {
        return new Verdict(met, Text.format(format, values));
    }
}
