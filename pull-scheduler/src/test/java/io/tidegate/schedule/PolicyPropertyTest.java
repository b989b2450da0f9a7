package io.tidegate.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The policies in random combinations, on a simulated clock. Lanes ask only when the scheduler's contract says to. */
class PolicyPropertyTest {
    private static final long MS = 1_000_000;
    private static final long SECOND = 1000 * MS;
    private static final int PEERS = 4;
    private static final long LENGTH = 300_000;

    private long now;

    private record Flight(Chunk<Integer> chunk, long ends) {}

    @Property(seed = "41", tries = 150)
    void combinedPoliciesAreAllKeptAndStarveNobody(
            @ForAll boolean windows,
            @ForAll boolean oldest,
            @ForAll boolean gated,
            @ForAll @IntRange(max = 20) int megabytesASecond,
            @ForAll @IntRange(max = 3) int concurrency,
            @ForAll long seed) {
        now = 0;
        long rate = megabytesASecond * 1_000_000L;
        var scheduler = new PullScheduler<Integer>(
                Schedule.from(AttrList.parse("pull.order=" + (oldest ? "oldest" : "fair")
                        + (windows ? ", pull.period=100ms, pull.windows=20ms..50ms" : "")
                        + (rate > 0 ? ", pull.rate=" + rate + "/s" : "")
                        + (concurrency > 0 ? ", pull.concurrency=" + concurrency : ""))),
                () -> now,
                () -> now);
        if (gated) {
            scheduler.gate(peer -> peer == 0 ? Math.max(0, 130 * MS - now) : 0);
        }
        List<Transfer<Integer>> transfers = new ArrayList<>();
        for (int i = 0; i < 3 * PEERS; i++) {
            transfers.add(scheduler.add(i % PEERS, i % 2, i % PEERS, LENGTH, 100_000, 3));
        }
        var random = new Random(seed);
        var flights = new PriorityQueue<Flight>(Comparator.comparingLong(Flight::ends));
        List<Chunk<Integer>> started = new ArrayList<>();
        Set<Integer> held = new HashSet<>();
        long[] askAt = new long[2];
        long holdAt = 0;
        while (!transfers.stream().allMatch(Transfer::isDone)) {
            assertThat(now).as("the time by which all should be done").isLessThan(60 * SECOND);
            if (now >= holdAt) {
                int peer = random.nextInt(PEERS);
                scheduler.hold(peer, held.add(peer) || !held.remove(peer));
                askAt[peer % 2] = now;
                holdAt = now + random.nextInt(40) * MS + 1;
            }
            while (!flights.isEmpty() && flights.peek().ends() <= now) {
                Chunk<Integer> chunk = flights.remove().chunk();
                scheduler.finished(chunk);
                askAt[chunk.transfer().handle() % 2] = now;
            }
            for (int lane = 0; lane < 2; lane++) {
                while (askAt[lane] <= now) {
                    Chunk<Integer> chunk = scheduler.next(lane);
                    if (chunk == null) {
                        askAt[lane] = now + Math.min(scheduler.nanosUntilNext(lane), 100 * SECOND);
                        assertThat(askAt[lane])
                                .as("a lane that is told to ask at once")
                                .isGreaterThan(now);
                        break;
                    }
                    int peer = chunk.transfer().handle();
                    assertThat(held).doesNotContain(peer);
                    assertThat(!windows || (now % (100 * MS) >= 20 * MS && now % (100 * MS) < 50 * MS))
                            .isTrue();
                    assertThat(gated && peer == 0 && now < 130 * MS).isFalse();
                    started.add(chunk);
                    flights.add(new Flight(chunk, now + 50_000 + chunk.length() * 10));
                    assertThat(flights.size()).isLessThanOrEqualTo(concurrency > 0 ? concurrency : 3 * PEERS);
                }
            }
            now = Math.min(
                    Math.min(askAt[0], askAt[1]),
                    Math.min(
                            holdAt,
                            flights.isEmpty() ? Long.MAX_VALUE : flights.peek().ends()));
        }
        if (rate > 0) {
            assertRateKept(started, rate);
        }
    }

    /** In any stretch of time, no more starts than the rate allows, plus the slack and one chunk. */
    private static void assertRateKept(List<Chunk<Integer>> started, long rate) {
        double owed = 0;
        long before = 0;
        for (Chunk<Integer> chunk : started) {
            owed = Math.max(0, owed - (chunk.startedAt() - before) * 1e-9 * rate) + chunk.length();
            before = chunk.startedAt();
            assertThat(owed).isLessThanOrEqualTo(rate * 0.015 + 1);
        }
    }

    @Property(seed = "42", tries = 400)
    void aWindowAtTimesOfDayFollowsTheLocalClockAcrossDaylightSaving(
            @ForAll boolean autumn, @ForAll @IntRange(max = 4 * 24 * 60) int minutes) {
        var zone = ZoneId.of("Europe/Paris");
        Schedule schedule = Schedule.from(AttrList.parse("pull.windows=22:00..06:00|12:00..12:30, pull.zone=" + zone));
        Instant at = Instant.parse(autumn ? "2027-10-29T00:00:00Z" : "2027-03-26T00:00:00Z")
                .plusSeconds(60L * minutes);
        LocalTime local = LocalTime.ofInstant(at, zone);
        boolean open =
                local.getHour() >= 22 || local.getHour() < 6 || (local.getHour() == 12 && local.getMinute() < 30);

        now = at.getEpochSecond() * SECOND;
        var scheduler = new PullScheduler<Integer>(schedule, () -> now, () -> now);
        scheduler.add(0, 0, 0, LENGTH, LENGTH, 1);

        assertThat(scheduler.next(0) != null).isEqualTo(open);
        Span window = schedule.windowAtOrAfter(now);
        assertThat(LocalTime.ofInstant(Instant.EPOCH.plusNanos(window.shuts()), zone))
                .isIn(LocalTime.of(6, 0), LocalTime.of(12, 30));
    }
}
