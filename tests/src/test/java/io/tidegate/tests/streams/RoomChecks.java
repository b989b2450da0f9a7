package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Peer;
import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a publisher can do about a lossless subscriber that is full. */
interface RoomChecks {
    @ParameterizedTest
    @CsvSource({"queue=16KiB, queue=1GiB", "queue=1GiB, queue=16KiB"})
    default void theSmallerOfTheSubscribersQueueAndThePublicationsCeilingHolds(String ceiling, String wish, Rig rig) {
        var source = new Source(rig.manager(""), Source.STREAM, Cargo.SMALL, ceiling);
        rig.manager(wish)
                .subscribe(Source.STREAM, Item.class)
                .from(rig.listen(source.manager))
                .open();

        source.fill();

        assertThat(source.last() * Cargo.SMALL_BYTES).isBetween(8L * KIB, 16L * KIB);
        assertThat(source.account().queued()).isEqualTo(source.last());
    }

    @Test
    default void trySubmitSendsToNobodyWhileOneSubscriberIsFullAndWhenRoomTellsOfTheChange(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        Contact contact = rig.listen(source.manager);
        var fast = new Recorder();
        var slow = Recorder.stalled();
        rig.manager("").subscribe(Source.STREAM, Item.class).from(contact).onEvent(fast);
        rig.manager("queue=4KiB")
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .onEvent(slow);
        assertThat(source.publication.whenRoom()).succeedsWithin(PATIENCE);

        // The event in the handler gives its credit back, at some time, so only a lasting lack of room counts.
        var room = new AtomicReference<>(source.publication.whenRoom());
        patiently().during(MOMENT).until(() -> {
            if (!room.get().isDone()) {
                return true;
            }
            source.fill();
            room.set(source.publication.whenRoom());
            return false;
        });
        slow.resume();

        assertThat(room.get()).succeedsWithin(PATIENCE);
        assertThat(source.trySubmit()).isTrue();
        source.awaitHandled();
        assertThat(fast.numbers()).isEqualTo(Source.numbers(1, source.last())).isEqualTo(slow.numbers());
    }

    @Test
    default void whenRoomAlsoTellsOfRoomInTheSendMemory(Rig rig) {
        var source = new Source(Source.manager(rig, "memory.send=256KiB"), Cargo.ARRAY);
        ConnectionManager subscriber =
                Source.manager(rig, "pull.period=1h, pull.windows=30m..31m, pull.base=" + Instant.now());
        var recorder = new Recorder();
        subscriber
                .subscribe(Source.STREAM, Item.class)
                .from(rig.listen(source.manager))
                .onEvent(recorder);

        source.fill();
        var room = source.publication.whenRoom();
        patiently().during(MOMENT).until(() -> !room.isDone());
        subscriber.reschedule(AttrList.empty());

        assertThat(room).succeedsWithin(PATIENCE);
        source.awaitHandled();
        assertThat(source.trySubmit()).isTrue();
        source.awaitHandled();
        assertThat(recorder.numbers()).hasSizeBetween(2, 9).isEqualTo(Source.numbers(1, source.last()));
    }

    @Test
    default void aSubmitThatTimesOutNamesTheSubscriberThatIsFullAndSendsNothing(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        Contact contact = rig.listen(source.manager);
        rig.manager("queue=4KiB")
                .subscribe(Source.STREAM, Item.class)
                .from(contact)
                .open();
        Peer full = rig.onlyConnection(source.manager).peer();
        var fast = new Recorder();
        rig.manager("").subscribe(Source.STREAM, Item.class).from(contact).onEvent(fast);
        source.fill();

        assertThatThrownBy(() -> source.submit(Duration.ofMillis(50)))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContainingAll(full.name(), full.address(), Source.STREAM, "50");

        assertThat(source.publication.statistics())
                .extracting(SubscriberStatistics::submitted)
                .containsExactly(source.last(), source.last());
        fast.awaitNumber(source.last());
        assertThat(fast.numbers()).isEqualTo(Source.numbers(1, source.last()));
    }
}
