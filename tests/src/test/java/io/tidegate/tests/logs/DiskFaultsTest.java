package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Health;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Damage, a full disk, a slow one, and the limits on what is kept; on a disk and a clock that are simulated. */
class DiskFaultsTest {
    private static final Path LOG = Path.of("log");

    private final SimulatedDisk disk = new SimulatedDisk(1);

    /** Writes events one by one, a second apart, into segments of 8 KiB. */
    private void record(int count, String keep) {
        try (ConnectionManager manager = disk.open("")) {
            Publication<Sample> events = publish(manager, "log.keep=" + keep);
            for (int i = 0; i < count; i++) {
                disk.micros.addAndGet(1_000_000);
                long id = events.lastSequence() + 1;
                events.reportGap(id == 3 ? 1 : 0, false);
                events.awaitStored(Sample.submit(manager, events, id, "k", 301, id % 7 == 0 ? 333 : 0), PATIENCE);
            }
        }
    }

    private static Publication<Sample> publish(ConnectionManager manager, String settings) {
        return manager.publish("s", Sample.class, AttrList.parse("log=log").merge(AttrList.parse(settings)));
    }

    private static Subscription<Sample> subscribe(ConnectionManager manager, String settings) {
        return manager.subscribe("s", Sample.class, AttrList.parse(settings)).open();
    }

    @Test
    void aFlippedBitAnywhereInAnOldSegmentIsAnErrorThatNamesIt() {
        record(40, "64KiB");
        String old = disk.segments().get(0);
        assertThat(disk.segments()).hasSizeGreaterThan(2);
        try (ConnectionManager manager = disk.open("")) {
            for (int at = 0; at < disk.sizeOf(old); at++) {
                int bit = 8 * at + at % 8;
                disk.flip(old, bit);
                assertThatThrownBy(() -> Sample.read(manager, LOG, ""), "byte %d", at)
                        .isInstanceOf(TidegateException.class)
                        .hasMessageContaining(old);
                disk.flip(old, bit);
            }
            assertThat(Sample.read(manager, LOG, "")).hasSize(40);
        }
    }

    @Test
    void aFlippedBitInTheLastSegmentIsNeverTakenForATornTail() {
        record(3, "64KiB");
        String last = disk.segments().get(0);
        int markBytes = 56;
        try (ConnectionManager manager = disk.open("")) {
            for (int at = 0; at < disk.sizeOf(last) - markBytes; at++) {
                disk.flip(last, 8 * at);
                assertThatThrownBy(() -> Sample.read(manager, LOG, ""), "byte %d", at)
                        .hasMessageContaining(last);
                disk.flip(last, 8 * at);
            }
        }
    }

    @Test
    void aSubscriberGetsAllBeforeTheDamageAndThenAnErrorAndOneThatStartsAfterItGoesOn() {
        record(40, "64KiB");
        String second = disk.segments().get(1);
        long damaged = Long.parseLong(second.replace(".events", ""));
        disk.flip(second, 8 * 400);
        try (ConnectionManager manager = disk.open("")) {
            publish(manager, "");
            Subscription<Sample> early = subscribe(manager, "start=4");

            assertThat(Sample.take(early, damaged - 4)).isEqualTo(Sample.range(4, damaged - 1));
            assertThatThrownBy(() -> early.next(PATIENCE))
                    .hasMessageContainingAll(second, "event " + damaged + " fails its check");
            assertThat(Sample.take(subscribe(manager, "start=" + (damaged + 1)), 40 - damaged))
                    .isEqualTo(Sample.range(damaged + 1, 40));
        }
    }

    @Test
    void aMissingSegmentIsAnErrorThatNamesItsEvents() {
        record(40, "64KiB");
        List<Long> firsts = disk.segments().stream()
                .map(name -> Long.valueOf(name.replace(".events", "")))
                .toList();
        disk.remove(disk.segments().get(1));
        try (ConnectionManager manager = disk.open("")) {
            assertThatThrownBy(() -> Sample.read(manager, LOG, ""))
                    .hasMessageContaining("events " + firsts.get(1) + " to " + (firsts.get(2) - 1) + " are missing");
        }
    }

    @Test
    void theLossOfTheLastSegmentIsAnError() {
        record(40, "64KiB");
        disk.remove(disk.segments().get(disk.segments().size() - 1));
        try (ConnectionManager manager = disk.open("")) {
            assertThatThrownBy(() -> Sample.read(manager, LOG, ""))
                    .hasMessageContaining("to 40 were stored and are missing");
            assertThatThrownBy(() -> publish(manager, "")).hasMessageContaining("to 40 were stored and are missing");
        }
    }

    @Test
    void aSubscriberThatJoinedAfterEventsWhichWereNeverStoredGetsThoseThatTakeTheirSequences() {
        try (ConnectionManager manager = disk.open("")) {
            Publication<Sample> failing = publish(manager, "");
            disk.leaveRoom(0);
            failing.submitAll(List.of(Sample.of(91), Sample.of(92)));
            Subscription<Sample> subscription = subscribe(manager, "");
            assertThatThrownBy(failing::close).hasMessageContaining("No space left");
            disk.leaveRoom(Long.MAX_VALUE);
            Sample.submitRange(publish(manager, ""), 1, 3);

            assertThat(Sample.take(subscription, 3)).containsExactly(1L, 2L, 3L);
        }
    }

    @Test
    void aFullDiskIsAClearErrorAndTheLogStaysReadableAndGoesOnOnceThereIsRoom() {
        record(2, "forever");
        ConnectionManager manager = disk.open("");
        Publication<Sample> events = publish(manager, "");
        disk.leaveRoom(100);
        long lost = Sample.submit(manager, events, 99, "k", 500, 0);

        assertThatThrownBy(() -> events.awaitStored(lost, PATIENCE))
                .hasMessageContainingAll("/simulated", "No space left on device", "stored up to event 2");
        assertThatThrownBy(() -> events.submit(Sample.of(4))).hasMessageContaining("No space left");
        assertThatThrownBy(events::end).hasMessageContaining("No space left");
        assertThat(events.health().state()).isEqualTo(Health.State.FAILED);
        events.awaitStored(2, PATIENCE);
        assertThat(Sample.take(subscribe(manager, "start=earliest"), 2)).containsExactly(1L, 2L);
        assertThatThrownBy(() ->
                        subscribe(manager, "start=earliest, subscriber=late").next(PATIENCE))
                .hasMessageContaining("No space left");
        assertThat(Sample.read(manager, LOG, "")).hasSize(2);
        assertThatThrownBy(manager::close).hasMessageContaining("No space left");

        disk.leaveRoom(Long.MAX_VALUE);
        record(2, "forever");
        try (ConnectionManager later = disk.open("")) {
            assertThat(Sample.read(later, LOG, "").values()).containsExactly(1L, 2L, 3L, 4L);
        }
    }

    @Test
    void noSubscriberSeesAnEventBeforeItIsSyncedAndOnlyTheDiskMakesSubmitWait() {
        try (ConnectionManager manager = disk.open("")) {
            Publication<Sample> events = publish(manager, "");
            Subscription<Sample> subscription = subscribe(manager, "");
            disk.stall(true);
            var large = new Sample(1, "k", new byte[60_000], null);
            long taken = LongStream.range(0, 1000)
                    .takeWhile(i -> events.trySubmit(large) != 0)
                    .count();

            assertThat(taken).isBetween(200L, 600L);
            assertThat(subscription.poll(Rig.MOMENT)).isNull();
            assertThatThrownBy(() -> events.awaitStored(1, Duration.ZERO)).isInstanceOf(DeadlineException.class);

            disk.stall(false);
            assertThat(events.whenRoom()).succeedsWithin(PATIENCE);
            LongStream.range(0, 100).forEach(i -> events.submit(large, PATIENCE));
            events.awaitStored(events.lastSequence(), PATIENCE);
            assertThat(subscription.next(PATIENCE).array()).hasSize(60_000);
        }
    }

    @Test
    void aSizeLimitIsKeptAndBothEndsAreToldOfASubscriberThatIsOvertaken() {
        try (ConnectionManager manager = disk.open("")) {
            publish(manager, "");
            subscribe(manager, "subscriber=slow");
        }
        record(400, "64KiB");
        assertThat(disk.segments().stream().mapToInt(disk::sizeOf).sum()).isBetween(48 << 10, (64 << 10) + 56);
        try (ConnectionManager manager = disk.open("")) {
            Publication<Sample> events = publish(manager, "");
            Subscription<Sample> slow = subscribe(manager, "subscriber=slow");
            Subscription<Sample> fresh = subscribe(manager, "start=earliest");

            long first = slow.next(PATIENCE).id();
            assertThat(slow.info().missed()).isPositive().isEqualTo(first - 1);
            assertThat(Sample.take(fresh, 1)).containsExactly(first);
            assertThat(events.statistics().get(0).dropped()).isEqualTo(first - 1);
            assertThatThrownBy(() -> events.awaitHandled(1, PATIENCE))
                    .hasMessageContaining("were deleted before subscriber slow");
        }
    }

    @Test
    void anAgeLimitIsKeptAlsoWhileNothingIsSubmitted() {
        record(200, "80s");
        try (ConnectionManager manager = disk.open("")) {
            assertThat(Sample.read(manager, LOG, "").firstKey()).isBetween(108L, 120L);
            Publication<Sample> events = publish(manager, "log.keep=1GiB|80s");
            disk.micros.addAndGet(100_000_000);

            patiently().until(() -> disk.segments().equals(List.of("0000000000000000201.events")));
            assertThat(events.submit(Sample.of(201))).isEqualTo(201);
        }
    }

    @Test
    void everySequenceAndEveryTimeIsFound() {
        record(60, "128KiB");
        try (ConnectionManager manager = disk.open("")) {
            publish(manager, "");
            for (long id = 4; id <= 60; id++) {
                Instant time = Instant.ofEpochSecond(1 + id);
                for (Object start : List.of(id, time, time.minusMillis(999))) {
                    assertThat(Sample.read(manager, LOG, "start=" + start).firstKey())
                            .isEqualTo(id);
                    try (Subscription<Sample> subscription = subscribe(manager, "start=" + start)) {
                        assertThat(Sample.take(subscription, 1)).containsExactly(id);
                    }
                }
            }
            assertThat(Sample.read(manager, LOG, "start=" + Instant.ofEpochSecond(62)))
                    .isEmpty();
        }
    }
}
