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

/** Rates are in MB/s. {@link Simulation} itself checks order, depth and that no chunk starts outside a window. */
@PropertyDefaults(tries = 60, shrinking = ShrinkingMode.OFF)
class FittingPropertyTest {
    private static final long ALL = Long.MAX_VALUE;
    private static final long LATENCY = 50_000;

    @Property(seed = "1", tries = 250)
    void windowsAreFilledAndNotOverrunFromTheFirstOn(
            @ForAll @IntRange(min = 20, max = 500) int millis,
            @ForAll @IntRange(min = 10, max = 10_000) int rate,
            @ForAll @IntRange(min = 1, max = 24) int peers,
            @ForAll @IntRange(min = 1, max = 8) int depth,
            @ForAll @IntRange(min = 1, max = 2) int lanes,
            @ForAll boolean allAtOnce) {
        var simulation = new Simulation(millis * MS, rate / 1e3, LATENCY);
        for (int i = 0; i < peers; i++) {
            simulation.add(i % lanes, allAtOnce ? ALL : 16 << 20, depth);
        }
        simulation.runUntil(3 * SECOND);
        assertThat(simulation.shareInside()).isGreaterThan(0.98);
        assertThat(simulation.bytesInside / (3e3 * millis * rate)).isGreaterThan(0.9);
        assertThat(simulation.senders).allMatch(sender -> sender.received > 0);
    }

    @Property(seed = "2")
    void aLinkThatSlowsByAThirdMidWindowIsNotOverrun(
            @ForAll @IntRange(min = 1, max = 199) int at, @ForAll @IntRange(min = 1, max = 16) int peers) {
        var simulation = gigabytePerSecond(peers);
        simulation.runUntil(SECOND + at * MS);
        simulation.linkBytesPerNano = 0.66;
        simulation.runUntil(2 * SECOND);
        assertThat(simulation.shareInside()).isGreaterThan(0.995);
    }

    @Property(seed = "3")
    void aPeerThatStallsCostsTheOthersLittleAndThenNothing(
            @ForAll @IntRange(min = 0, max = 199) int at, @ForAll @IntRange(min = 2, max = 8) int peers) {
        var simulation = gigabytePerSecond(peers);
        simulation.runUntil(at * MS);
        simulation.senders.get(0).bytesPerNano = 0;
        simulation.runUntil(SECOND);
        assertThat(simulation.bytesInside / 200e6).isGreaterThan(0.9);
        simulation.resetCounts();
        simulation.runUntil(2 * SECOND);
        assertThat(simulation.bytesInside / 200e6).isGreaterThan(0.97);
    }

    @Property(seed = "4")
    void aPeerThatPausedRegainsItsSpeedWithinAWindow(@ForAll @IntRange(min = 0, max = 199) int at) {
        var simulation = gigabytePerSecond(1);
        simulation.runUntil(at * MS);
        simulation.senders.get(0).bytesPerNano = 0;
        simulation.runUntil(9 * SECOND + 500 * MS);
        simulation.senders.get(0).bytesPerNano = 1;
        simulation.runUntil(10 * SECOND);
        simulation.resetCounts();
        simulation.runUntil(11 * SECOND);
        assertThat(simulation.bytesInside / 200e6).isGreaterThan(0.9);
    }

    @Property(seed = "5", tries = 30)
    void peersOfUnequalSpeedOnAWideLinkEachKeepTheirOwn(
            @ForAll @IntRange(min = 2, max = 100) int slowRate, @ForAll @IntRange(min = 1, max = 8) int slowPeers) {
        var simulation = new Simulation(200 * MS, 100, LATENCY);
        simulation.add(0, ALL, 4).bytesPerNano = 1;
        for (int i = 0; i < slowPeers; i++) {
            simulation.add(0, ALL, 4).bytesPerNano = slowRate / 1e3;
        }
        simulation.runUntil(3 * SECOND);
        assertThat(simulation.shareInside()).isGreaterThan(0.98);
        for (var sender : simulation.senders) {
            assertThat(sender.received / (sender.bytesPerNano * 600 * MS)).isGreaterThan(0.9);
        }
    }

    @Property(seed = "6")
    void aLongRoundTripDoesNotShrinkChunksToNothing(
            @ForAll @IntRange(min = 1, max = 20) int millis, @ForAll @IntRange(min = 2, max = 4) int depth) {
        var simulation = new Simulation(200 * MS, 1, millis * MS);
        simulation.add(0, ALL, depth);
        simulation.runUntil(10 * SECOND);
        simulation.resetCounts();
        simulation.runUntil(13 * SECOND);
        assertThat(simulation.shareInside()).isGreaterThan(0.98);
        assertThat(simulation.bytesInside / 600e6).isGreaterThan(0.4);
    }

    /** Nothing can come in a window's first round trip. */
    @Property(seed = "7")
    void aLongLinkIsFullFromItsFirstRoundTripOn(
            @ForAll @IntRange(min = 2, max = 20) int millis,
            @ForAll @IntRange(min = 30, max = 1000) int rate,
            @ForAll @IntRange(min = 4, max = 16) int depth,
            @ForAll @IntRange(min = 1, max = 4) int peers) {
        var simulation = new Simulation(200 * MS, rate / 1e3, millis * MS);
        for (int i = 0; i < peers; i++) {
            simulation.add(0, ALL, depth);
        }
        simulation.runUntil(5 * SECOND);
        simulation.resetCounts();
        simulation.runUntil(8 * SECOND);

        assertThat(simulation.shareInside()).isGreaterThan(0.98);
        assertThat(simulation.bytesInside / (3e3 * (200 - millis) * rate)).isGreaterThan(0.95);
    }

    @Example
    void aPeerThatHoldsStillUsesMostOfALongLink() {
        var simulation = new Simulation(200 * MS, 0.1, 20 * MS);
        simulation.hold(simulation.add(0, ALL, 16), false);
        simulation.runUntil(5 * SECOND);
        simulation.resetCounts();
        simulation.runUntil(8 * SECOND);

        assertThat(simulation.bytesInside / 60e6).isGreaterThan(0.5);
    }

    @Example
    void aThousandPeersShareTheWindowsFairly() {
        var simulation = gigabytePerSecond(1000);
        simulation.runUntil(5 * SECOND);
        assertThat(simulation.shareInside()).isGreaterThan(0.98);
        assertThat(simulation.bytesInside / 1e9).isGreaterThan(0.9);
        assertThat(simulation.senders)
                .allSatisfy(sender -> assertThat(sender.received).isBetween(500_000L, 2_000_000L));
    }

    private static Simulation gigabytePerSecond(int peers) {
        var simulation = new Simulation(200 * MS, 1, LATENCY);
        for (int i = 0; i < peers; i++) {
            simulation.add(0, ALL, 4);
        }
        return simulation;
    }
}
