package io.tidegate.schedule;

import static io.tidegate.schedule.Simulation.MS;
import static io.tidegate.schedule.Simulation.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Rates are in MB/s. */
@PropertyDefaults(tries = 30, shrinking = ShrinkingMode.OFF)
class YieldPropertyTest {
    private static final String YIELD = "pull.yield=true";
    private static final long LATENCY = 80_000;

    @Property(seed = "1")
    void anIdleLinkIsUsedAndItsQueueStaysShort(
            @ForAll @IntRange(min = 30, max = 3000) int rate,
            @ForAll @IntRange(min = 1, max = 8) int peers,
            @ForAll @IntRange(min = 2, max = 16) int depth) {
        var simulation = settled(new Simulation(SECOND, rate / 1e3, LATENCY, YIELD), peers, depth);
        simulation.runUntil(3 * SECOND);

        assertThat(simulation.bytesInside / (2e6 * rate)).isGreaterThan(0.85);
        assertThat(simulation.longestQueue).isLessThan(MS * 3 / 4);
        assertThat(simulation.senders).allMatch(sender -> sender.received > simulation.bytesInside / peers / 2);
    }

    @Property(seed = "2")
    void itGivesWayWhenOthersTakeTheLinkAndComesBack(@ForAll @IntRange(min = 300, max = 3000) int rate) {
        var simulation = settled(new Simulation(SECOND, rate / 1e3, LATENCY, YIELD), 1, 16);
        simulation.linkBytesPerNano /= 10;
        simulation.runUntil(SECOND + 50 * MS);
        simulation.resetCounts();
        simulation.runUntil(SECOND + 100 * MS);
        assertThat(simulation.longestQueue).isLessThan(MS * 3 / 4);

        simulation.linkBytesPerNano *= 10;
        simulation.resetCounts();
        simulation.runUntil(SECOND + 200 * MS);
        assertThat(simulation.bytesInside / (1e5 * rate)).isGreaterThan(0.9);
    }

    @Property(seed = "3")
    void aLongLinkIsUsedToo(@ForAll @IntRange(min = 1, max = 20) int millis) {
        var simulation = settled(new Simulation(SECOND, 0.1, millis * MS, YIELD), 1, 16);
        simulation.runUntil(5 * SECOND);

        assertThat(simulation.bytesInside / 4e8).isGreaterThan(0.8);
        assertThat(simulation.longestQueue).isLessThan(MS + millis * MS / 2);
    }

    @Example
    void itKeepsToWindowsAndRates() {
        var simulation = settled(new Simulation(200 * MS, 0.1, LATENCY, YIELD + ", pull.rate=50MB"), 2, 4);
        simulation.runUntil(4 * SECOND);

        assertThat(simulation.shareInside()).isGreaterThan(0.99);
        assertThat(simulation.bytesInside / 30e6).isBetween(0.9, 1.05);
    }

    @Property(seed = "4", tries = 10)
    void aPeerThatHoldsOrALowConcurrencyStillGetsMuchOfTheLink(
            @ForAll boolean holds, @ForAll @IntRange(min = 80, max = 300) int micros) {
        var simulation = settled(
                new Simulation(SECOND, 1, micros * 1000L, YIELD + (holds ? "" : ", pull.concurrency=1")), 1, 16);
        if (holds) {
            simulation.hold(simulation.senders.get(0), false);
        }
        simulation.runUntil(2 * SECOND);

        assertThat(simulation.bytesInside / 1e9).isGreaterThan(0.4);
    }

    @Example
    void twoTransportsShareTheLimitAndFillTheLink() {
        var simulation = new Simulation(SECOND, 0.1, LATENCY, YIELD);
        simulation.add(1, Long.MAX_VALUE, 16);
        settled(simulation, 1, 16).runUntil(3 * SECOND);

        assertThat(simulation.bytesInside / 2e8).isGreaterThan(0.85);
        assertThat(simulation.senders).allMatch(sender -> sender.received > simulation.bytesInside / 4);
    }

    @Example
    void aStalledPeerKeepsNobodyWaiting() {
        var simulation = settled(new Simulation(SECOND, 0.1, LATENCY, YIELD), 2, 16);
        simulation.senders.get(0).bytesPerNano = 0;
        simulation.runUntil(2 * SECOND);

        assertThat(simulation.bytesInside / 1e8).isGreaterThan(0.9);
    }

    private static Simulation settled(Simulation simulation, int peers, int depth) {
        for (int i = 0; i < peers; i++) {
            simulation.add(0, Long.MAX_VALUE, depth);
        }
        simulation.runUntil(SECOND);
        simulation.resetCounts();
        return simulation;
    }
}
