package io.tidegate.benchmarks.windows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;

/** Times the foreground exchange in every mode. The modes take short turns, so that drift hits them all alike. */
final class Interference {
    /** With fewer than 100 exchanges in a phase, harm to the first of each shows in the p99. */
    private static final long STEP = 2 * Cycle.MILLI;

    private static final int PERIODS_PER_TURN = 6;
    private static final int WARM_UP_ROUNDS = 2;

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
        Map<Mode, Producers> stagings = new EnumMap<>(Mode.class);
        try (var foreground = other.connectForeground()) {
            for (Mode mode : Mode.values()) {
                stagings.put(
                        mode,
                        new Producers(other, transport, mode.settings, mode.producers, mode.producers == 1 ? 4 : 2));
            }
            double before = foreground.goodput();
            Map<Mode, Tally> tallies = new EnumMap<>(Mode.class);
            List<Mode> order = new ArrayList<>(List.of(Mode.values()));
            var random = new SplittableRandom(1);
            for (int round = -WARM_UP_ROUNDS; round < rounds; round++) {
                for (Mode mode : order) {
                    Tally tally = round < 0 ? new Tally() : tallies.computeIfAbsent(mode, unused -> new Tally());
                    turn(foreground, mode, Objects.requireNonNull(stagings.get(mode)), tally, random);
                }
                Collections.rotate(order, 1);
            }
            for (Mode mode : Mode.YIELDING) {
                Objects.requireNonNull(tallies.get(mode)).idleRate =
                        idleRate(Objects.requireNonNull(stagings.get(mode)));
            }
            // The better of the two is the harder to match.
            return new Result(transport, Math.max(before, foreground.goodput()), tallies);
        } finally {
            stagings.values().forEach(Producers::close);
        }
    }

    /** From the first offer until the link is free again, so that only whole blocks count. */
    private static double idleRate(Producers staging) {
        long start = Cycle.now();
        long before = staging.stagedBytes();
        staging.start();
        Cycle.sleepUntil(start + 3000 * Cycle.MILLI);
        staging.drain();
        return (staging.stagedBytes() - before) * 1e9 / (double) (Cycle.now() - start);
    }

    /** Staging starts one window early, so that even the first phase follows a window that was in full use. */
    private static void turn(PlainSocket foreground, Mode mode, Producers staging, Tally tally, SplittableRandom random)
            throws IOException {
        Timetable job = Timetable.JOB;
        long first = job.nextPeriod(Cycle.now() + job.window());
        Cycle.sleepUntil(first - job.window());
        staging.start();
        Cycle.sleepUntil(first);
        long before = staging.stagedBytes();
        long start = first;
        long quiet = 0;
        LongUnaryOperator vary = nanos -> mode == Mode.HOLD ? (long) (nanos * random.nextDouble(0.9, 1.1)) : nanos;
        for (int period = 0; period < PERIODS_PER_TURN; period++) {
            long end = start + vary.applyAsLong(job.opens());
            if (mode == Mode.HOLD) {
                heldPhase(foreground, staging, end, tally);
            } else {
                phase(foreground, end, tally);
            }
            start = end + vary.applyAsLong(job.window());
            quiet += start - end;
            Cycle.sleepUntil(start);
        }
        tally.staged(staging.stagedBytes() - before, start - first, quiet);
        staging.drain();
    }

    @SuppressWarnings("try") // The hold works by being open.
    private static void heldPhase(PlainSocket foreground, Producers staging, long end, Tally tally) throws IOException {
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
