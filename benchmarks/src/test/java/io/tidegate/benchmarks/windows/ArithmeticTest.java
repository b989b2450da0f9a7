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
        var crossings = new Crossings(
                Transport.SOCKET,
                List.of(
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
        var crossings = new Crossings(
                Transport.FABRIC, List.of(reading(90, 91, 0), reading(190, 191, 99), reading(290, 291, 100)));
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
                        Mode.NONE, tally(100, 0),
                        Mode.UNSCHEDULED, tally(299, 900),
                        Mode.WINDOWS, tally(109, 534),
                        Mode.HOLD, tally(111, 546)));
        assertThat(Verdict.on(result))
                .map(Verdict::toString)
                .containsExactly(
                        "MISSED  unscheduled: p99 is 2.99 times that with no staging (at least 3)",
                        "met     windows: p99 is 1.09 times that with no staging (at most 1.10)",
                        "MISSED  windows: 89.0% of the windows' capacity is used (at least 90%)",
                        "MISSED  holdPulls: p99 is 1.11 times that with no staging (at most 1.10)",
                        "met     holdPulls: 91.0% of the windows' capacity is used (at least 90%)");
    }

    private static Crossings.Reading reading(long beforeMillis, long afterMillis, long bytes) {
        return new Crossings.Reading(beforeMillis * Cycle.MILLI, afterMillis * Cycle.MILLI, bytes);
    }

    private static Tally tally(long exchangeNanos, long bytesInOneSecond) {
        var tally = new Tally();
        tally.exchanges.add(exchangeNanos);
        tally.staged(bytesInOneSecond, 5);
        return tally;
    }
}
