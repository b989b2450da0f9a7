package io.tidegate.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class PullSchedulerTest {
    private static final long MS = 1_000_000;
    private static final long ALL = Long.MAX_VALUE;
    private static final long GIB = 1L << 30;
    private static final String LANE = "lane";
    private static final String WINDOW = "pull.period=1s, pull.windows=100ms..300ms";

    private long wall;

    /** Starts just short of wrapping, as System.nanoTime may. */
    private long monotonic = Long.MAX_VALUE - 150 * MS;

    private final PullScheduler<String> scheduler = new PullScheduler<>(schedule(""), () -> wall, () -> monotonic);

    @Test
    void withNoScheduleATransferGoesAtOnce() {
        var transfer = scheduler.add("t", LANE, "a", 5 * GIB, ALL, 1);
        assertThat(scheduler.next("another lane")).isNull();
        var chunk = scheduler.next(LANE);
        assertThat(chunk.length()).isEqualTo(5 * GIB);
        assertThat(transfer.isDone()).isFalse();
        assertThat(scheduler.nanosUntilNext(LANE)).isEqualTo(Long.MAX_VALUE);
        scheduler.finished(chunk);
        assertThat(transfer.isDone()).isTrue();
        assertThatThrownBy(() -> scheduler.finished(chunk)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void whatDidNotArriveIsAdmittedAgainOnceItsGateAllows() {
        var transfer = scheduler.add("t", LANE, "a", 150, 100, 3);
        var first = scheduler.next(LANE);
        long[] wait = {10 * MS};
        scheduler.gate(unused -> wait[0]);
        assertThat(scheduler.next(LANE)).isNull();

        scheduler.finished(first, 40);
        wait[0] = 0;
        assertThat(scheduler.next(LANE)).isNull();
        monotonic += 10 * MS;

        for (String expected : List.of("t 40+60", "t 100+50")) {
            var chunk = scheduler.next(LANE);
            assertThat(describe(chunk)).isEqualTo(expected);
            scheduler.finished(chunk);
        }
        assertThat(transfer.isDone()).isTrue();
        assertThat(scheduler.hasWork()).isFalse();
    }

    @Test
    void aLaneThatReadsOneChunkAtATimeGetsLongOnesWhileItYields() {
        scheduler.replace(schedule("pull.yield=true"));
        scheduler.add("t", LANE, "a", 5 * GIB, ALL, 2);
        long length = 0;

        for (int i = 0; i < 1000; i++) {
            var chunk = scheduler.next(LANE);
            length = chunk.length();
            monotonic += length;
            scheduler.finished(chunk);
        }

        assertThat(length).as("bytes, at one a nanosecond").isBetween(200_000L, 400_000L);
    }

    @Test
    void chunksComeInOrderUpToThePeersDepth() {
        scheduler.replace(schedule("pull.chunk=100"));
        scheduler.add("first", LANE, "a", 150, ALL, 3);
        scheduler.add("second", LANE, "a", 150, 60, 3);
        var first = scheduler.next(LANE);
        assertThat(describe(first)).isEqualTo("first 0+100");
        assertThat(describe(scheduler.next(LANE))).isEqualTo("first 100+50");
        assertThat(describe(scheduler.next(LANE))).isEqualTo("second 0+60");
        assertThat(scheduler.next(LANE)).isNull();
        scheduler.finished(first);
        assertThat(describe(scheduler.next(LANE))).isEqualTo("second 60+60");
    }

    @Test
    void peersShareByBytesAndALatecomerGetsNoArrears() {
        scheduler.add("large", LANE, "a", GIB, 1000, 1);
        serve(500);
        scheduler.add("small", LANE, "b", GIB, 100, 1);
        Map<String, Long> bytes = serve(110);
        assertThat(bytes.get("large")).isBetween(9000L, 11_000L);
        assertThat(bytes.get("small")).isBetween(9000L, 11_000L);
    }

    @Test
    void aWindowIncludesItsStartAndNotItsEnd() {
        scheduler.replace(schedule(WINDOW));
        scheduler.add("t", LANE, "a", GIB, ALL, 1);
        pass(100 * MS - 1);
        assertThat(scheduler.next(LANE)).isNull();
        assertThat(scheduler.nanosUntilNext(LANE)).isEqualTo(1);
        pass(1);
        var chunk = scheduler.next(LANE);
        assertThat(chunk.startedAt()).isEqualTo(100 * MS);
        assertThat(chunk.length()).as("cautious while the rate is unknown").isEqualTo(4096);
        scheduler.finished(chunk);
        pass(200 * MS);
        assertThat(scheduler.next(LANE)).isNull();
        assertThat(scheduler.nanosUntilNext(LANE)).isEqualTo(800 * MS);
    }

    @Test
    void windowsTooShortForAnyChunkStillAdmitOneAndPeersTakeTurns() {
        scheduler.replace(schedule("pull.period=1s, pull.windows=0..1ms"));
        scheduler.add("a", LANE, "a", GIB, ALL, 1);
        scheduler.add("b", LANE, "b", GIB, ALL, 1);
        var turns = new StringBuilder();
        for (int window = 0; window < 6; window++) {
            var chunk = scheduler.next(LANE);
            turns.append(chunk.transfer().handle());
            assertThat(chunk.length()).isEqualTo(4096);
            if (window >= 2) {
                assertThat(scheduler.next(LANE)).isNull();
            }
            pass(500 * MS);
            scheduler.finished(chunk);
            pass(500 * MS);
        }
        assertThat(turns).hasToString("ababab");
    }

    @Test
    void aStalledPeerLeavesRoomForAnother() {
        scheduler.replace(schedule(WINDOW));
        pass(100 * MS);
        scheduler.add("stalled", LANE, "a", GIB, ALL, 8);
        scheduler.next(LANE);
        scheduler.add("healthy", LANE, "b", GIB, ALL, 8);
        assertThat(serve(6)).containsOnlyKeys("healthy");
    }

    @Test
    void aNewScheduleAppliesToRunningTransfers() {
        scheduler.add("t", LANE, "a", 300, 100, 3);
        scheduler.next(LANE);
        scheduler.replace(schedule(WINDOW));
        assertThat(scheduler.next(LANE)).isNull();
        scheduler.replace(schedule(""));
        assertThat(describe(scheduler.next(LANE))).isEqualTo("t 100+100");
    }

    @Test
    void aRemovedTransferGetsNoMoreChunksAndIsNeverDone() {
        var removed = scheduler.add("removed", LANE, "a", 200, 100, 1);
        scheduler.add("kept", LANE, "a", 100, 100, 1);
        var chunk = scheduler.next(LANE);
        scheduler.remove(removed);
        assertThat(removed.inFlight()).isEqualTo(1);
        assertThat(scheduler.next(LANE)).isNull();
        scheduler.finished(chunk);
        assertThat(removed.inFlight()).isZero();
        assertThat(removed.isDone()).isFalse();
        assertThat(describe(scheduler.next(LANE))).isEqualTo("kept 0+100");
    }

    @Test
    void aForgottenPeerIsAbandonedAndReleased() {
        Object peer = new Object();
        var reference = new WeakReference<>(peer);
        scheduler.add("t", LANE, peer, 200, 100, 2);
        var chunk = scheduler.next(LANE);
        scheduler.forget(peer);
        scheduler.finished(chunk);
        assertThat(scheduler.next(LANE)).isNull();
        peer = null;
        Awaitility.await().atMost(Duration.ofSeconds(20)).until(() -> {
            System.gc();
            return reference.get() == null;
        });
    }

    @Test
    void lengthsNearTheLimitDoNotOverflowTheBytesInFlight() {
        for (String peer : new String[] {"a", "b", "c"}) {
            scheduler.add(peer, LANE, peer, Long.MAX_VALUE, ALL, 1);
        }
        scheduler.next(LANE);
        scheduler.next(LANE);
        scheduler.replace(schedule("pull.period=1s, pull.windows=0..500ms"));
        scheduler.add("d", LANE, "d", GIB, ALL, 1);
        assertThat(scheduler.next(LANE).length()).isEqualTo(4096);
        assertThat(scheduler.next(LANE)).as("the link is full").isNull();
    }

    @Test
    void aTransferThatCouldNeverEndIsRefused() {
        assertThatThrownBy(() -> scheduler.add("t", LANE, "a", 0, 1, 1)).hasMessageContaining("length (0)");
        assertThatThrownBy(() -> scheduler.add("t", LANE, "a", 1, 0, 1)).hasMessageContaining("chunk (0)");
        assertThatThrownBy(() -> scheduler.add("t", LANE, "a", 1, 1, 0)).hasMessageContaining("depth (0)");
    }

    private Map<String, Long> serve(int chunks) {
        Map<String, Long> bytes = new HashMap<>();
        for (int i = 0; i < chunks; i++) {
            var chunk = scheduler.next(LANE);
            bytes.merge(chunk.transfer().handle(), chunk.length(), Long::sum);
            pass(10_000);
            scheduler.finished(chunk);
        }
        return bytes;
    }

    private void pass(long nanos) {
        wall += nanos;
        monotonic += nanos;
    }

    private static String describe(Chunk<String> chunk) {
        return chunk.transfer().handle() + " " + chunk.offset() + "+" + chunk.length();
    }

    private static Schedule schedule(String text) {
        return Schedule.from(AttrList.parse(text));
    }
}
