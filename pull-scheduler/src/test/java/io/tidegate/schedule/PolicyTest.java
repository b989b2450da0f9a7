package io.tidegate.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTest {
    private static final long SECOND = 1_000_000_000;

    private long wall;
    private long now;

    private PullScheduler<String> scheduler(String settings) {
        return new PullScheduler<>(Schedule.from(AttrList.parse(settings)), () -> wall, () -> now);
    }

    private static long nanos(String instant) {
        return Instant.parse(instant).getEpochSecond() * SECOND;
    }

    @ParameterizedTest
    @CsvSource({"fair, ababab", "oldest, aaabbb"})
    void theOrderHoldsAcrossLanesThatShareTheReads(String order, String expected) {
        var scheduler = scheduler("pull.concurrency=1, pull.order=" + order);
        scheduler.add("a", "one", "a", 300, 100, 4);
        scheduler.add("b", "two", "b", 300, 100, 4);
        var served = new StringBuilder();
        for (int i = 0; i < 6; i++) {
            Chunk<String> chunk = scheduler.next("two");
            chunk = chunk != null ? chunk : scheduler.next("one");
            served.append(chunk.transfer().handle());
            scheduler.finished(chunk);
        }
        assertThat(served).hasToString(expected);
    }

    @Test
    void aTransferThatThePolicyTurnsAwayHoldsUpNoOther() {
        var scheduler = scheduler("");
        scheduler.gate(name -> name.equals("later") ? SECOND - now : 0);
        scheduler.add("later", 0, 0, 10, 10, 4);
        scheduler.add("now", 0, 0, 10, 10, 4);

        assertThat(scheduler.next(0).transfer().handle()).isEqualTo("now");
        assertThat(scheduler.nanosUntilNext(0)).isEqualTo(SECOND);
        now = SECOND;
        assertThat(scheduler.next(0).transfer().handle()).isEqualTo("later");
    }

    @Test
    void holdsBecomeQuickThoughOnlyLargeChunksWereEverMeasured() {
        long nanosPerByte = 25;
        var scheduler = scheduler("");
        scheduler.add("a", 0, 0, Long.MAX_VALUE, 1 << 20, 4);
        Chunk<String> large = scheduler.next(0);
        now += large.length() * nanosPerByte;
        scheduler.finished(large);
        scheduler.hold(0, true);
        scheduler.hold(0, false);

        var inFlight = new ArrayDeque<>(List.of(scheduler.next(0), scheduler.next(0)));
        for (int i = 0; i < 10; i++) {
            now += inFlight.element().length() * nanosPerByte;
            scheduler.finished(inFlight.remove());
            inFlight.add(scheduler.next(0));
        }

        assertThat(scheduler.next(0)).isNull();
        assertThat(inFlight.stream().mapToLong(Chunk::length).sum() * nanosPerByte)
                .isBetween(1_900_000L, 2_100_000L);
    }

    @Test
    void aStepOfTheWallClockMovesTheWindowsButNotTheRate() {
        var scheduler = scheduler("pull.period=1h, pull.windows=30m..31m, pull.rate=1000");
        scheduler.add("a", 0, 0, 1000, 1000, 4);
        assertThat(scheduler.next(0)).isNull();
        assertThat(scheduler.nanosUntilNext(0)).isEqualTo(SECOND);

        wall += 1800 * SECOND;
        scheduler.finished(scheduler.next(0));
        wall += 10 * SECOND;
        assertThat(scheduler.next(0)).isNull();
    }

    @Test
    void aWindowThatDaylightSavingSkipsIsLeftOutThatDay() {
        Schedule schedule = Schedule.from(AttrList.parse("pull.windows=02:10..02:50, pull.zone=Europe/Paris"));
        assertThat(schedule.windowAtOrAfter(nanos("2027-03-27T12:00:00Z")))
                .isEqualTo(new Span(nanos("2027-03-29T00:10:00Z"), nanos("2027-03-29T00:50:00Z")));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "pull.windows=22:00..06:00|05:00..07:00; overlap",
                "pull.windows=22:00..22:00; empty",
                "pull.windows=22:00..24:30; not a time of day",
                "pull.windows=22:00..06:00, pull.period=1d; do not mix",
                "pull.windows=0ms..1ms, pull.period=1s, pull.zone=UTC; goes with times of day",
                "pull.windows=22:00..06:00, pull.zone=Mars; Europe/Paris",
                "pull.rate=0; pull.rate",
                "pull.order=newest; oldest"
            })
    void aBadPolicyNamesItsFault(String settings, String fault) {
        assertThatThrownBy(() -> Schedule.from(AttrList.parse(settings)))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining(fault);
    }

    @Test
    void aLastingBacklogIsAShortfallAndADrainingBurstIsNot() {
        var lasting = new Backlog();
        var draining = new Backlog();
        draining.arrived(1000);
        List<Optional<Backlog.Shortfall>> found = new ArrayList<>();
        for (int second = 0; second < 6; second++) {
            lasting.arrived(200);
            lasting.left(100);
            draining.left(100);
            found.add(lasting.review(second * SECOND));
            assertThat(draining.review(second * SECOND)).isEmpty();
        }
        assertThat(found.subList(0, 5)).containsOnly(Optional.empty());
        assertThat(found.get(5)).contains(new Backlog.Shortfall(600, 200, 100));
    }
}
