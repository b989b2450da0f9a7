package io.tidegate.schedule;

import static io.tidegate.schedule.Simulation.MS;
import static io.tidegate.schedule.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** A job on a link of 100 MB/s holds for 20 ms after each of its gaps, which vary by 10% either way. */
@PropertyDefaults(tries = 30, shrinking = ShrinkingMode.OFF)
class HoldRhythmPropertyTest {
    private static final class Job {
        final Simulation simulation = new Simulation(SECOND, 0.1, 80_000);
        final Simulation.Sender sender = simulation.add(0, Long.MAX_VALUE, 16);
        final HoldRhythm rhythm = new HoldRhythm();
        final SplittableRandom random;
        long now;
        long quietNanos;
        int holds;
        int foreseen;

        Job(long seed) {
            random = new SplittableRandom(seed);
        }

        /** Starts the counts afresh, and runs so many gaps, whose lengths in milliseconds take turns. */
        Job run(int gaps, int... millis) {
            simulation.resetCounts();
            quietNanos = holds = foreseen = 0;
            for (int i = 0; i < gaps; i++) {
                run((long) (millis[i % millis.length] * MS * random.nextDouble(0.9, 1.1)));
            }
            return this;
        }

        void run(long gap) {
            simulation.hold(sender, false);
            rhythm.released(now, simulation.scheduler.leadOf(sender)).ifPresent(pause -> {
                simulation.runUntil(now + Math.min(gap, pause.from()));
                simulation.hold(sender, true);
                simulation.runUntil(now + Math.min(gap, pause.until()));
                simulation.hold(sender, pause.until() >= gap);
            });
            simulation.runUntil(now += gap);
            rhythm.held(now);
            foreseen += simulation.scheduler.inFlight(sender) == 0 ? 1 : 0;
            holds++;
            quietNanos += gap;
            simulation.hold(sender, true);
            simulation.runUntil(now += 20 * MS);
        }

        void assertFollowed() {
            assertThat((double) foreseen / holds)
                    .as("the share of holds that did not wait")
                    .isGreaterThan(0.7);
            assertThat(used()).as("the share of the quiet time used").isGreaterThan(0.85);
        }

        double used() {
            return simulation.bytesInside / (0.1 * quietNanos);
        }
    }

    @Property(seed = "1")
    void mostHoldsFindNothingInFlight(@ForAll long seed, @ForAll @IntRange(min = 100, max = 400) int millis) {
        new Job(seed).run(3, millis).run(40, millis).assertFollowed();
    }

    @Property(seed = "2")
    void aNewRhythmIsFollowedWithinTenPhases(
            @ForAll long seed,
            @ForAll @IntRange(min = 100, max = 300) int before,
            @ForAll @IntRange(min = 100, max = 300) int after) {
        new Job(seed).run(40, before).run(10, after).run(20, after).assertFollowed();
    }

    @Property(seed = "3")
    void gapsOfSeveralKindsInTurnAreLearnedToo(@ForAll long seed) {
        new Job(seed).run(24, 100, 100, 300).run(30, 100, 100, 300).assertFollowed();
    }

    @Property(seed = "4")
    void aJobWithNoRhythmLosesLittle(@ForAll long seed) {
        var job = new Job(seed);
        for (int i = 0; i < 60; i++) {
            job.run(job.random.nextLong(10 * MS, 300 * MS));
        }

        assertThat(job.used()).isGreaterThan(0.95);
    }

    @Example
    void gapsThatAPauseWouldMostlyTakeGetNone() {
        assertThat(new Job(1).run(40, 10).foreseen).isZero();
    }
}
