package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.PeerLostException;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A broken connection is dialled again, and what it cost is made good or told. */
interface RedialChecks {
    String AT_LEAST_ONCE = "delivery=at-least-once";

    @Test
    default void aPublisherRedialsAndDeliversWhatItQueuedMeanwhile(Rig rig) {
        assertThat(acrossAnOutage(rig, Dialler.PUBLISHER))
                .extracting(Seen::number, Seen::missed)
                .containsExactly(tuple(1L, 0L), tuple(2L, 0L), tuple(3L, 0L), tuple(4L, 0L));
    }

    @Test
    default void aSubscriberRedialsAndIsToldWhatItMissedMeanwhile(Rig rig) {
        assertThat(acrossAnOutage(rig, Dialler.SUBSCRIBER))
                .extracting(Seen::number, Seen::missed)
                .containsExactly(tuple(1L, 0L), tuple(4L, 2L));
    }

    @ParameterizedTest
    @EnumSource
    default void eventsDroppedBeforeAPullThatIsCutOffAreCountedOnce(Dialler dialler, Rig rig) {
        var source = new Source(Source.manager(rig, ""), Cargo.BLOCK);
        var recorder = Recorder.stalled();
        var link = Relayed.open(rig, dialler, source, "overflow=latest", it -> it.onEvent(recorder));
        source.submit(1);
        recorder.awaitNumber(1);
        source.submit(1);
        patiently().until(() -> link.subscriber().statistics().pulls().pulledEvents() == 2);
        source.submit(3);

        var hold = source.manager.holdPulls();
        recorder.resume();
        patiently().until(() -> link.subscriber().statistics().pulls().waiting() == 1);
        link.separate();
        hold.close();
        link.reunite();
        source.submit(1);
        recorder.awaitNumber(6);

        assertThat(recorder.events())
                .extracting(Seen::number, Seen::missed)
                .containsExactly(tuple(1L, 0L), tuple(2L, 0L), tuple(6L, 3L));
    }

    @Test
    default void aSubscriberRedialsIfABreakCutsOffAPullAheadOfItsDisconnection(Rig rig) {
        var source = new Source(Source.manager(rig, ""), Cargo.BLOCK);
        var recorder = new Recorder();
        var link = Relayed.open(
                rig, Dialler.SUBSCRIBER, source, "overflow=disconnect, queue=4KiB", it -> it.onEvent(recorder));
        var hold = source.manager.holdPulls();
        source.submit(1);
        patiently().until(() -> link.subscriber().statistics().pulls().waiting() == 1);
        while (source.publication.subscribers() > 0 && source.last() < 1000) {
            source.submit(1);
        }
        assertThat(source.publication.subscribers()).isZero();
        // The answer follows the channel's end.
        link.subscriber().streams(link.relay().contact());

        link.separate();
        hold.close();
        link.reunite();
        source.submit(1);
        recorder.awaitNumber(source.last());

        assertThat(recorder.events())
                .extracting(Seen::number, Seen::missed)
                .containsExactly(tuple(source.last(), source.last() - 1));
    }

    /** Submits one event before an outage, two during it, and one after it. */
    private static List<Seen> acrossAnOutage(Rig rig, Dialler dialler) {
        var source = new Source(Source.manager(rig, ""), Cargo.BLOCK);
        var recorder = new Recorder();
        var link = Relayed.open(rig, dialler, source, "", it -> it.onEvent(recorder));
        source.submit(1);
        source.awaitHandled();

        link.separate();
        source.submit(2);
        link.reunite();
        source.submit(1);
        source.publication.end();
        if (dialler == Dialler.PUBLISHER) {
            // A subscription cannot know that a publisher that dialled in will be back.
            assertThatThrownBy(() -> link.subscription().awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
        }
        link.subscription().awaitEnd(PATIENCE);

        rig.onlyConnection(link.subscriber());
        assertThat(recorder.events()).noneMatch(Seen::redelivered).noneMatch(Seen::restarted);
        return recorder.events();
    }

    @ParameterizedTest
    @CsvSource({"PUBLISHER, SMALL", "PUBLISHER, BLOCK", "SUBSCRIBER, SMALL", "SUBSCRIBER, BLOCK"})
    default void atLeastOnceDeliversEverythingToASubscriberThatComesBack(Dialler dialler, Cargo cargo, Rig rig) {
        var source = new Source(Source.manager(rig, dialler == Dialler.PUBLISHER ? AT_LEAST_ONCE : ""), cargo);
        var recorder = Recorder.stalled();
        var link = Relayed.open(
                rig, dialler, source, dialler == Dialler.SUBSCRIBER ? AT_LEAST_ONCE : "", it -> it.onEvent(recorder));
        source.submit(20);
        recorder.awaitNumber(1);

        link.separate();
        source.submit(20);
        assertThat(source.account().queued()).isEqualTo(40);
        link.reunite();
        recorder.resume();
        source.awaitHandled();

        Seen.assertAtLeastOnce(recorder.events(), 40);
        assertThat(source.account().delivered()).isEqualTo(40);
        assertThat(recorder.events()).filteredOn(event -> event.number() > 20).noneMatch(Seen::redelivered);
    }

    @ParameterizedTest
    @EnumSource
    default void atLeastOnceGivesAReplacementWhatWasNotHandled(Dialler dialler, Rig rig) {
        var source = new Source(Source.manager(rig, ""), Cargo.BLOCK);
        var first = new Recorder();
        var link = Relayed.open(rig, dialler, source, AT_LEAST_ONCE, it -> it.onEvent(first));
        source.submit(3);
        source.awaitHandled();
        first.stall();
        source.submit(1);
        first.awaitNumber(4);
        link.separate();
        first.resume();
        link.subscriber().close();
        source.submit(2);

        var second = new Recorder();
        ConnectionManager replacement = Source.manager(rig, AT_LEAST_ONCE);
        var builder = replacement.subscribe(Source.STREAM, Item.class);
        if (dialler == Dialler.PUBLISHER) {
            builder.onEvent(second);
            link.relay().resume(rig.listen(replacement));
        } else {
            link.relay().resume();
            builder.from(link.relay().contact()).onEvent(second);
        }
        source.awaitHandled();

        assertThat(second.events())
                .extracting(Seen::number, Seen::redelivered, Seen::missed)
                .containsExactly(tuple(4L, true, 0L), tuple(5L, false, 0L), tuple(6L, false, 0L));
    }

    @ParameterizedTest
    @EnumSource
    default void anEndThatWasLostWithTheConnectionIsSentAgain(Dialler dialler, Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var link = Relayed.open(rig, dialler, source, AT_LEAST_ONCE, it -> it.onEvent(new Recorder()));
        source.submit(1);
        source.awaitHandled();

        link.relay().swallow();
        source.publication.end();
        link.relay().cut();

        assertThat(link.subscription().whenEnded()).succeedsWithin(PATIENCE);
    }

    /** A subscriber that has seen the end does not come back, so its last acknowledgement must not depend on that. */
    @Test
    default void aCutJustAfterTheEndDoesNotMakeHandledEventsCountAsLost(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var recorder = Recorder.stalled();
        var link = Relayed.open(rig, Dialler.SUBSCRIBER, source, AT_LEAST_ONCE, it -> it.onEvent(recorder));
        source.submit(3);
        source.publication.end();
        // The answer follows whatever the publisher has sent so far.
        link.subscriber().streams(link.relay().contact());

        link.separate();
        recorder.resume();
        recorder.awaitNumber(3);
        link.relay().resume();

        source.awaitHandled();
        link.subscription().awaitEnd(PATIENCE);
        source.publication.close();
        Seen.assertAtLeastOnce(recorder.events(), 3);
    }

    @Test
    default void whileADialledSubscriberIsAwaySubmitQueuesAndThenWaits(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var recorder = new Recorder();
        var link = Relayed.open(rig, Dialler.PUBLISHER, source, "queue=4KiB", it -> it.onEvent(recorder));
        link.separate();

        source.fill();
        assertThatThrownBy(() -> source.submit(Duration.ofMillis(20)))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("away");
        link.reunite();
        source.awaitHandled();

        assertThat(recorder.numbers()).isNotEmpty().isEqualTo(Source.numbers(1, source.last()));
    }

    @Test
    default void onceADialledSubscriberHasStayedAwayEverySubmitThrowsAndTheQueuedEventsAreReported(Rig rig) {
        var source = new Source(rig.manager("redial-timeout=300ms"), Cargo.SMALL);
        var recorder = new Recorder();
        var link = Relayed.open(rig, Dialler.PUBLISHER, source, "queue=4KiB", it -> it.onEvent(recorder));
        String name = rig.onlyConnection(source.manager).peer().name();
        recorder.stall();
        source.submit(1);
        recorder.awaitNumber(1);
        link.separate();
        recorder.resume();

        // It queues, and waits for room, and is woken when the subscriber is given up.
        assertThatThrownBy(() -> source.submit(1000))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContainingAll(name, "redial-timeout");
        assertThatThrownBy(source::trySubmit).isInstanceOf(PeerLostException.class);
        assertThatThrownBy(source::awaitHandled)
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining(name);
        assertThatThrownBy(() -> source.submit(1)).isInstanceOf(PeerLostException.class);

        link.relay().resume();
        source.publication.connect(link.relay().contact());
        source.submit(1);
        source.awaitHandled();
        assertThat(recorder.numbers()).containsExactly(1L, source.last());
    }

    @Test
    default void connectKeepsItsOwnDeadlineThoughARedialWithLessTimeIsUnderWay(Rig rig) {
        var source = new Source(rig.manager("redial-timeout=300ms"), Cargo.SMALL);
        var link = Relayed.open(rig, Dialler.PUBLISHER, source, "", it -> it.onEvent(new Recorder()));
        link.separate();

        var connected = CompletableFuture.supplyAsync(
                () -> source.publication.connect(link.relay().contact()));
        patiently().until(() -> source.publication.statistics().isEmpty());
        patiently().during(MOMENT).until(() -> !connected.isDone());
        link.relay().resume();

        assertThat(connected).succeedsWithin(PATIENCE).satisfies(rig.route::assertRan);
    }

    @Test
    default void aDialledPublisherThatStaysAwayIsLost(Rig rig) {
        var source = new Source(rig.manager(""), Cargo.SMALL);
        var link = Relayed.open(rig, Dialler.SUBSCRIBER, source, "redial-timeout=200ms", SubscriptionBuilder::open);
        String name = rig.onlyConnection(link.subscriber()).peer().name();

        link.separate();

        assertThatThrownBy(() -> link.subscription().next(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContainingAll(name, "redial-timeout");
    }

    @Test
    default void theFirstEventOfAPublisherThatReplacedAKilledOneSaysSo(Rig rig) {
        Path file = rig.file("contact");
        AttrList address = rig.address(rig.route).with("contact-file", file.toString());
        Remote first = rig.remote("").publish("parcels");
        first.listen(address);
        var subscription = rig.manager("")
                .subscribe("parcels", Parcel.class)
                .from(Contact.of(file))
                .open();
        first.submit(List.of(Shape.SMALL)).finish();
        subscription.next(PATIENCE);
        assertThat(subscription.info().restarted()).isFalse();

        first.process().kill();
        ConnectionManager second = rig.manager("");
        var parcels = second.publish("parcels", Parcel.class);
        second.listen(address);
        parcels.awaitSubscribers(1, PATIENCE);
        Parcel.submit(second, parcels, Shape.SMALL);
        Parcel.submit(second, parcels, Shape.SMALL);
        parcels.end();

        for (long sequence = 1; sequence <= 2; sequence++) {
            assertThat(subscription.next(PATIENCE).verify()).isEqualTo(Shape.SMALL);
            assertThat(subscription.info())
                    .extracting(EventInfo::sequence, EventInfo::restarted, EventInfo::missed)
                    .containsExactly(sequence, sequence == 1, 0L);
        }
        assertThat(subscription.next(PATIENCE)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"items", "item*"})
    default void aSuccessorThatOpensBeforeTheEndIsNoRestartAndReachesOnlyAPattern(String name, Rig rig) {
        var first = new Source(rig.manager("delivery=at-least-once"), Cargo.SMALL);
        var subscription = rig.manager("")
                .subscribe(name, Item.class)
                .from(rig.listen(first.manager))
                .open();
        first.submit(1);
        first.publication.end();
        var second = new Source(first.manager, Source.STREAM, Cargo.SMALL, "delivery=at-most-once");
        second.publication.awaitSubscribers(1, Rig.PATIENCE);
        second.submit(1);

        assertThat(subscription.next(Rig.PATIENCE)).isNotNull();
        Item later = subscription.next(Rig.PATIENCE);

        if (name.equals(Source.STREAM)) {
            assertThat(later).isNull();
            Rig.patiently().until(() -> second.publication.subscribers() == 0);
            assertThat(subscription.next(Rig.PATIENCE)).isNull();
        } else {
            assertThat(later).isNotNull();
            assertThat(subscription.info().restarted()).isFalse();
        }
    }
}
