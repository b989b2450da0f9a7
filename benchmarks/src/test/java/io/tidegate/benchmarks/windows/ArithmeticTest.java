package io.tidegate.benchmarks.windows;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ArithmeticTest {
    @Test
    void percentilesAreNearestRank() {
        var samples = new Samples();
        for (long millis = 5000; millis > 0; millis--) {
            samples.add(millis * Cycle.MILLI);
        }
        assertThat(samples.percentile(50)).isEqualTo(2500);
        assertThat(samples.percentile(99)).isEqualTo(4950);
        samples.add(9000 * Cycle.MILLI);
        assertThat(samples.percentile(99)).isEqualTo(4951);
        assertThat(samples.percentile(100)).isEqualTo(9000);
    }

    @Test
    void bytesThatMayHaveCrossedAnEdgeCountAsOutside() {
        var crossings = crossings(List.of(
                reading(0, 1, 1000),
                reading(79, 81, 1001),
                reading(82, 83, 1003),
                reading(198, 199, 1093),
                reading(199, 201, 1096),
                reading(290, 291, 1100)));
        assertThat(crossings.shareInside()).isEqualTo(0.9);
        assertThat(Verdict.on(crossings)).asString().startsWith("MISSED  socket: 90.00%");
    }

    @Test
    void readingsInTwoWindowsProveNothingOfTheTimeBetween() {
        var crossings = crossings(List.of(reading(90, 91, 0), reading(190, 191, 99), reading(290, 291, 100)));
        assertThat(crossings.shareInside()).isEqualTo(0.99);
        assertThat(Verdict.on(crossings).met()).isTrue();
    }

    @Test
    void theCounterIsTheNamedInterfacesSentBytes() {
        var counters = List.of(
                "Inter-|   Receive   |  Transmit",
                " wire2: 1 2 0 0 0 0 0 0 3 4 0 0 0 0 0 0",
                "  wire:12345678901  6 0 0 0 0 0 0   98765432109 8 0 0 0 0 0 0");
        assertThat(Crossings.sentBytes(counters, "wire")).isEqualTo(98765432109L);
    }

    @Test
    void eachVerdictFollowsItsOwnFigure() {
        var result = new Interference.Result(
                Transport.SOCKET,
                1000,
                Map.of(
                        Mode.NONE,
                        tally(100, 0),
                        Mode.UNSCHEDULED,
                        tally(399, 900),
                        Mode.UNSCHEDULED_FOUR,
                        tally(401, 900),
                        Mode.WINDOWS,
                        tally(109, 534),
                        Mode.HOLD,
                        tally(103, 546),
                        Mode.YIELD,
                        tally(124, 840),
                        Mode.YIELD_FOUR,
                        tally(126, 860)));
        assertThat(Verdict.on(result))
                .map(Verdict::toString)
                .containsExactly(
                        "MISSED  unscheduled: p99 is 3.99 times that with no staging (over 4)",
                        "met     unscheduled, 4: p99 is 4.01 times that with no staging (over 4)",
                        "met     windows: p99 is 1.090 times that with no staging (at most 1.10)",
                        "MISSED  windows: 89.0% of the windows' capacity is used (at least 90%)",
                        "MISSED  holdPulls: p99 is 1.030 times that with no staging (at most 1.02)",
                        "met     holdPulls: 91.0% of the quiet time is used (at least 85%)",
                        "met     holdPulls: it returns in 0.050 ms at the median (under 0.1)",
                        "met     yield: p99 is 1.240 times that with no staging (at most 1.25)",
                        "MISSED  yield: 84.0% of an idle link is used (at least 85%)",
                        "MISSED  yield, 4: p99 is 1.260 times that with no staging (at most 1.25)",
                        "met     yield, 4: 86.0% of an idle link is used (at least 85%)");
    }

    @Test
    void stolenTimeOrANoisyQuietModeIsTooDisturbedToJudge() {
        Samples quiet = tally(100, 0).exchanges;
        assertThat(Verdict.disturbance(1, quiet)).isEmpty();
        assertThat(Verdict.disturbance(10, quiet)).get().asString().contains("steal time was 10.0%");
        quiet.add(500);
        assertThat(Verdict.disturbance(1, quiet)).get().asString().contains("p99 was 5.00 times p50");
    }

    private static Crossings crossings(List<Crossings.Reading> readings) {
        return new Crossings("socket", Timetable.JOB, readings, 0);
    }

    private static Crossings.Reading reading(long beforeMillis, long afterMillis, long bytes) {
        return new Crossings.Reading(beforeMillis * Cycle.MILLI, afterMillis * Cycle.MILLI, bytes);
    }

    private static Tally tally(long exchangeNanos, long bytesInOneSecond) {
        var tally = new Tally();
        tally.exchanges.add(exchangeNanos);
        tally.holds.add(50_000);
        tally.idleRate = bytesInOneSecond;
        tally.staged(bytesInOneSecond, 1000 * Cycle.MILLI, 600 * Cycle.MILLI);
        return tally;
    }
}
