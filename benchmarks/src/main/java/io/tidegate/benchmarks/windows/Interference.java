package io.tidegate.benchmarks.windows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Times the foreground exchange in every mode. The modes take short turns, so that drift hits them all alike. */
final class Interference {
    /** With fewer than 100 exchanges in a phase, harm to the first of each shows in the p99. */
    private static final long STEP = 2 * Cycle.MILLI;

    private static final int PERIODS_PER_TURN = 6;

    /** @param goodput the bytes a second of a plain TCP transfer on the idle link */
    record Result(Transport transport, double goodput, Map<Mode, Tally> tallies) {
        Tally of(Mode mode) {
            return Objects.requireNonNull(tallies.get(mode));
        }

        /** Returns a mode's p99 as a multiple of that with no staging. */
        double slowdown(Mode mode) {
            return of(mode).exchanges.percentile(99) / of(Mode.NONE).exchanges.percentile(99);
        }
    }

    private Interference() {}

    static Result measure(OtherHost other, Transport transport, int rounds) throws IOException {
        try (var foreground = other.connectForeground();
                var unscheduled = new Staging(other, transport, Mode.UNSCHEDULED);
                var windows = new Staging(other, transport, Mode.WINDOWS);
                var hold = new Staging(other, transport, Mode.HOLD)) {
            var stagings = Map.of(Mode.UNSCHEDULED, unscheduled, Mode.WINDOWS, windows, Mode.HOLD, hold);
            double before = foreground.goodput();
            for (Mode mode : Mode.values()) {
                turn(foreground, mode, stagings.get(mode), new Tally());
            }
            Map<Mode, Tally> tallies = new EnumMap<>(Mode.class);
            List<Mode> order = new ArrayList<>(List.of(Mode.values()));
            for (int round = 0; round < rounds; round++) {
                for (Mode mode : order) {
                    turn(foreground, mode, stagings.get(mode), tallies.computeIfAbsent(mode, unused -> new Tally()));
                }
                Collections.rotate(order, 1);
            }
            // The better of the two is the harder to match.
            return new Result(transport, Math.max(before, foreground.goodput()), tallies);
        }
    }

    /** Staging starts one window early, so that even the first phase follows a window that was in full use. */
    private static void turn(PlainSocket foreground, Mode mode, @Nullable Staging staging, Tally tally)
            throws IOException {
        long lead = Cycle.PERIOD - Cycle.FOREGROUND;
        long start = Cycle.nextPeriod(Cycle.now() + lead);
        Cycle.sleepUntil(start - lead);
        if (staging != null) {
            staging.start();
        }
        Cycle.sleepUntil(start);
        long before = staging == null ? 0 : staging.stagedBytes();
        for (int period = 0; period < PERIODS_PER_TURN; period++) {
            long end = start + Cycle.FOREGROUND;
            if (mode == Mode.HOLD && staging != null) {
                heldPhase(foreground, staging, end, tally);
            } else {
                phase(foreground, end, tally);
            }
            start += Cycle.PERIOD;
            Cycle.sleepUntil(start);
        }
        tally.staged(staging == null ? 0 : staging.stagedBytes() - before, PERIODS_PER_TURN);
        if (staging != null) {
            staging.drain();
        }
    }

    @SuppressWarnings("try") // The hold works by being open.
    private static void heldPhase(PlainSocket foreground, Staging staging, long end, Tally tally) throws IOException {
        long asked = System.nanoTime();
        try (var hold = staging.hold()) {
            tally.holds.add(System.nanoTime() - asked);
            phase(foreground, end, tally);
            Cycle.sleepUntil(end);
        }
    }

    /** Starts an exchange at once, and then one a step, or as soon as the last has ended. */
    private static void phase(PlainSocket foreground, long end, Tally tally) throws IOException {
        long due = Cycle.now();
        boolean first = true;
        do {
            Cycle.sleepUntil(due);
            long nanos = foreground.exchangeHalos();
            tally.exchanges.add(nanos);
            if (first) {
                tally.firsts.add(nanos);
                first = false;
            }
            due = Math.max(due + STEP, Cycle.now());
        } while (due + STEP <= end);
    }
}
