package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.StreamInfo;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.Task;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A log in a real folder, and subscribers on a real transport. */
abstract class StoredStreams {
    @RegisterExtension
    final Rig rig;

    StoredStreams(Route route) {
        rig = new Rig(route);
    }

    /** One run of the publishing process. */
    private record Run(ConnectionManager manager, Publication<Sample> events) {}

    private Run run(String settings) {
        ConnectionManager manager = rig.manager(settings);
        Publication<Sample> events =
                manager.publish("s", Sample.class, AttrList.empty().with("log", rig.file("log")));
        manager.listen(AttrList.empty().with("contact-file", rig.file("p.contact")));
        return new Run(manager, events);
    }

    private SubscriptionBuilder<Sample> subscriber(String settings) {
        return rig.manager("redial-timeout=1h")
                .subscribe("s", Sample.class, AttrList.parse(settings))
                .from(Contact.of(rig.file("p.contact")));
    }

    @Test
    void aLogKeepsItsOriginAcrossPublicationsAndAStreamWithoutOneDoesNot() {
        Contact contact = Contact.of(rig.file("p.contact"));
        List<StreamInfo> logged = new ArrayList<>();
        List<StreamInfo> plain = new ArrayList<>();
        for (int i = 1; i <= 2; i++) {
            Run run = run("");
            run.events.awaitStored(run.events.submit(Sample.of(i)), PATIENCE);
            run.manager.publish("plain", String.class).submit("one");
            rig.manager("").streams(contact).forEach(info -> (info.hasLog() ? logged : plain).add(info));
            Subscription<Sample> events = subscriber("start=earliest").open();
            Sample.take(events, i);
            assertThat(events.info().origin()).isEqualTo(logged.get(0).origin());
            events.close();
            run.manager.close();
        }

        assertThat(logged).extracting(StreamInfo::firstSequence).containsExactly(1L, 1L);
        assertThat(plain).extracting(StreamInfo::firstSequence).containsExactly(0L, 0L);
        assertThat(logged).extracting(StreamInfo::lastSequence).containsExactly(1L, 2L);
        assertThat(logged.get(1).origin()).isEqualTo(logged.get(0).origin());
        assertThat(plain).extracting(StreamInfo::lastSequence).containsExactly(1L, 1L);
        assertThat(plain).extracting(StreamInfo::origin).doesNotHaveDuplicates();
    }

    @Test
    void aReplayOfBlocksAndAttributesRunsIntoLiveEvents() {
        Run first = run("");
        Sample.submit(first.manager, first.events, 1, "k", 200_000, 0);
        Sample.submit(first.manager, first.events, 2, "k", 10, 3 << 20);
        first.events.submit(Sample.of(3), AttrList.parse("unit=kelvin"));
        first.events.end();
        first.manager.close();

        Run second = run("");
        second.manager.publish("other", String.class).submit("takes a format id");
        Subscription<Sample> events = subscriber("start=earliest").open();
        rig.onlyConnection(second.manager);
        assertThat(second.events.submit(Sample.of(4))).isEqualTo(4);
        second.events.end();

        assertThat(Sample.take(events, 3)).containsExactly(1L, 2L, 3L);
        assertThat(events.info().attributes()).isEqualTo(AttrList.parse("unit=kelvin"));
        assertThat(events.info().replayed()).isTrue();
        assertThat(Sample.take(events, 1)).containsExactly(4L);
        assertThat(events.info().replayed()).isFalse();
        assertThat(events.next(PATIENCE)).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "'', retain=0, 11",
        "'', retain=3, 8",
        "start=latest, retain=3, 11",
        "start=earliest, retain=0, 1",
        "start=6, retain=0, 6"
    })
    void aNewSubscriberBeginsWhereItAsks(String start, String retain, long first) {
        Run run = run(retain);
        Sample.submitRange(run.events, 1, 10);
        Subscription<Sample> events = subscriber(start).open();
        Sample.submitRange(run.events, 11, 12);

        assertThat(Sample.take(events, 13 - first)).isEqualTo(Sample.range(first, 12));
    }

    @Test
    void aStartBeyondTheEndIsRefused() {
        Sample.submitRange(run("").events, 1, 10);
        assertThatThrownBy(subscriber("start=12")::open).hasMessageContaining("beyond its next event, which is 11");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "start=earliest", "delivery=at-least-once", "subscriber=a", "start=2020-01-01T00:00:00Z"})
    void aSubscriberMissesNothingWhileItsPublisherRestarts(String settings) {
        Run first = run("");
        Subscription<Sample> events = subscriber(settings).open();
        Sample.submitRange(first.events, 1, 5);
        assertThat(Sample.take(events, 5)).isEqualTo(Sample.range(1, 5));
        first.manager.close();
        try (ConnectionManager unheard = rig.manager("")) {
            Sample.submitRange(
                    unheard.publish("s", Sample.class, AttrList.empty().with("log", rig.file("log"))), 6, 10);
        }
        Run third = run("");
        Sample.submitRange(third.events, 11, 12);
        third.events.end();

        assertThat(Sample.take(events, 7)).isEqualTo(Sample.range(6, 12));
        assertThat(events.next(PATIENCE)).isNull();
    }

    @Test
    void aListeningSubscriberMissesNothingWhileItsPublisherRestarts() {
        ConnectionManager listener = rig.manager("");
        Subscription<Sample> events = listener.subscribe("s", Sample.class).open();
        Contact contact = rig.listen(listener);
        for (long id = 1; id < 9; id += 4) {
            Run run = run("");
            Sample.submitRange(run.events, id, id == 1 ? 0 : id + 1);
            run.events.connect(contact);
            Sample.submitRange(run.events, id == 1 ? 1 : id + 2, id + 3);
            run.events.end();

            assertThat(Sample.take(events, 4)).isEqualTo(Sample.range(id, id + 3));
            assertThat(events.next(PATIENCE)).isNull();
            run.manager.close();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNamedPlaceOutlastsBothEndsUntilItIsGivenUp(boolean group) {
        Supplier<Subscription<Sample>> subscribe = () -> group
                ? subscriber("").group("g").open()
                : subscriber("subscriber=a").open();
        Run first = run("");
        try (Subscription<Sample> events = subscribe.get()) {
            Sample.submitRange(first.events, 1, 3);
            Sample.take(events, 3);
        }
        patiently().until(() -> first.events.subscribers() == 0);
        Sample.submitRange(first.events, 4, 6);
        first.manager.close();

        Run second = run("");
        assertThat(second.events.statistics()).singleElement().matches(away -> away.away() && away.queued() == 3);
        Subscription<Sample> resumed = subscribe.get();
        assertThat(Sample.take(resumed, 3)).containsExactly(4L, 5L, 6L);
        assertThat(resumed.info().redelivered()).isFalse();
        resumed.unsubscribe();
        patiently().until(() -> second.events.statistics().isEmpty());
        second.manager.close();

        assertThat(run("").events.statistics()).isEmpty();
    }

    @Test
    void aPlaceIsKeptPastItsRedialTimeoutAndNothingIsCalledLost() {
        Run run = run("redial-timeout=0s");
        rig.manager("redial-timeout=0s")
                .subscribe("s", Sample.class, AttrList.parse("subscriber=a"))
                .from(Contact.of(rig.file("p.contact")))
                .open()
                .close();
        patiently().until(() -> run.events.subscribers() == 0);
        Sample.submitRange(run.events, 1, 3);

        assertThat(Sample.take(subscriber("subscriber=a").open(), 3)).containsExactly(1L, 2L, 3L);
        run.manager.close();
    }

    @Test
    void aStalledSubscriberHoldsNobodyUpAndGetsEverythingLater() {
        Run run = run("memory.send=8MiB, submit-timeout=45s");
        Subscription<Sample> stalled = subscriber("queue=64KiB").open();
        for (long id = 1; id <= 3000; id++) {
            Sample.submit(run.manager, run.events, id, "k", 100, id % 100 == 0 ? 1 << 20 : 0);
        }
        run.events.awaitStored(3000, PATIENCE);

        assertThat(Sample.take(stalled, 3000)).isEqualTo(Sample.range(1, 3000));
        run.events.awaitHandled(3000, PATIENCE);
    }

    @Test
    void aFilterAppliesToAReplayAndGapsOfTheSourceAreStored() {
        Run first = run("");
        Sample.submitRange(first.events, 1, 4);
        first.events.reportGap(7, true);
        Sample.submitRange(first.events, 5, 8);
        first.events.reportGap(2, false);
        first.manager.close();
        run("").events.end();
        Subscription<Sample> events =
                subscriber("start=earliest").where("id == 2 || id == 6").open();

        assertThat(Sample.take(events, 1)).containsExactly(2L);
        assertThat(events.next(PATIENCE).id()).isEqualTo(6);
        assertThat(events.info()).matches(info -> info.missed() == 7 && info.restarted());
        assertThatThrownBy(() -> events.next(PATIENCE)).hasMessageContaining("the last 2 events");
    }

    @Test
    void replayedBlocksWaitForTheSubscribersWindowAndMayBeLargerThanTheMemory() {
        Run first = run("");
        Sample.submit(first.manager, first.events, 1, "k", 0, 3 << 20);
        first.manager.close();
        Run second = run("memory.send=1MiB");
        ConnectionManager manager = rig.manager("");
        Task shut = manager.addPullPolicy((peer, stream, bytes) -> Duration.ofHours(1));
        Subscription<Sample> events = manager.subscribe("s", Sample.class, AttrList.parse("start=1"))
                .from(Contact.of(rig.file("p.contact")))
                .open();
        patiently().until(() -> manager.statistics().pulls().waiting() == 1);

        assertThat(events.poll(Rig.MOMENT)).isNull();
        shut.close();
        assertThat(Sample.take(events, 1)).containsExactly(1L);
        second.events.awaitHandled(1, PATIENCE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNamedPlaceOutlastsTheEndOfAPublicationAndItsRemoval(boolean removes) {
        Run first = run("");
        Subscription<Sample> events = subscriber("subscriber=a").open();
        Sample.submitRange(first.events, 1, 3);
        Sample.take(events, 3);
        if (removes) {
            events.remove(Contact.of(rig.file("p.contact")));
        } else {
            first.events.end();
            events.awaitEnd(PATIENCE);
        }
        patiently().until(() -> first.events.subscribers() == 0);
        first.manager.close();
        Sample.submitRange(run("").events, 4, 6);

        assertThatThrownBy(subscriber("subscriber=a").where("id > 5")::open)
                .hasMessageContaining("which had no where expression");
        assertThat(Sample.take(subscriber("subscriber=a").open(), 3)).containsExactly(4L, 5L, 6L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "start=earliest"})
    void aLogIsKnownAgainUnderAnotherContactFile(String settings) {
        Subscription<Sample> events = rig.manager("redial-timeout=1h")
                .subscribe("s", Sample.class, AttrList.parse(settings))
                .from(Contact.folder(rig.file("run")))
                .open();
        for (int run = 0; run < 4; run++) {
            try (ConnectionManager manager = rig.manager("")) {
                Publication<Sample> log =
                        manager.publish("s", Sample.class, AttrList.empty().with("log", rig.file("log")));
                Sample.submitRange(log, 2 * run + 1, 2 * run + 2);
                if (run != 1) {
                    manager.listen(AttrList.empty()
                            .with("contact-file", rig.file("run").resolve(run + ".contact")));
                    assertThat(Sample.take(events, run == 2 ? 4 : 2))
                            .isEqualTo(Sample.range(run == 2 ? 3 : 2 * run + 1, 2 * run + 2));
                }
                if (run == 3) {
                    log.end();
                    assertThat(events.next(PATIENCE)).isNull();
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLogMovesToAnAddedContactWhileTheFormersManagerStaysAndItsEventsWait(boolean removes) {
        Run first = run("");
        Subscription<Sample> events = subscriber("").open();
        Sample.submitRange(first.events, 1, 3);
        first.events.close();
        ConnectionManager second = rig.manager("");
        Publication<Sample> moved =
                second.publish("s", Sample.class, AttrList.empty().with("log", rig.file("log")));
        events.add(rig.listen(second));
        if (removes) {
            events.remove(Contact.of(rig.file("p.contact")));
        }
        Sample.submitRange(moved, 4, 5);
        moved.end();

        Sample next = events.next(PATIENCE);
        assertThat(List.of(next.id(), events.info().missed())).isEqualTo(removes ? List.of(4L, 3L) : List.of(1L, 0L));
        assertThat(Sample.take(events, 5 - next.id())).endsWith(5L);
        assertThat(events.next(PATIENCE)).isNull();
        assertThat(first.manager.connections()).hasSize(1);
    }

    @Test
    void aSubscriberWithNoNameBeginsAtItsStartThoughAnothersPlaceIsVacant() {
        Run run = run("delivery=at-least-once");
        Sample.submitRange(run.events, 1, 3);
        for (int i = 0; i < 2; i++) {
            try (Subscription<Sample> events = subscriber("start=earliest").open()) {
                assertThat(Sample.take(events, 3)).containsExactly(1L, 2L, 3L);
            }
            patiently().until(() -> run.events.subscribers() == 0);
        }
    }

    @Test
    void aSubscriberThatBeganAtAnInstantAndHasHandledNothingBeginsThereAgain() {
        Run first = run("close-timeout=100ms");
        Sample.submitRange(first.events, 1, 5);
        first.events.awaitStored(5, PATIENCE);
        Subscription<Sample> events =
                subscriber("delivery=at-least-once, start=" + Instant.now()).open();
        first.events.awaitStored(first.events.submit(Sample.of(6)), PATIENCE);
        events.next(PATIENCE);
        events.info().defer();
        first.manager.close();
        run("close-timeout=100ms");

        assertThat(Sample.take(events, 1)).containsExactly(6L);
        assertThat(events.info().redelivered()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop-oldest", "disconnect", "latest"})
    void aLossySubscriberGetsAllOfAReplayThatItAsksFor(String overflow) {
        Run run = run("");
        Sample.submitRange(run.events, 1, 5000);

        assertThat(Sample.take(
                        subscriber("start=earliest, queue=4KiB, overflow=" + overflow)
                                .open(),
                        5000))
                .isEqualTo(Sample.range(1, 5000));
    }

    @Test
    void manyStalledSubscribersTakeNoMemoryFromThePublisherNorAllFromTheOthers() {
        Run run = run("memory.send=16MiB, close-timeout=100ms");
        for (int i = 0; i < 9; i++) {
            subscriber("subscriber=stalled" + i).open();
        }
        LongStream.rangeClosed(1, 80).forEach(id -> Sample.submit(run.manager, run.events, id, "k", 0, 1 << 19));

        assertThat(Sample.take(subscriber("start=earliest").open(), 80)).isEqualTo(Sample.range(1, 80));
    }

    @Test
    void aLogHasOneWriterAndOneStream() {
        Run run = run("");
        ConnectionManager other = rig.manager("");
        AttrList log = AttrList.empty().with("log", rig.file("log"));

        assertThatThrownBy(() -> other.publish("s", Sample.class, log))
                .hasMessageContainingAll("cannot open the log", "still running");
        run.events.close();
        assertThatThrownBy(() -> other.publish("t", Sample.class, log))
                .hasMessageContaining("it holds stream s, not t");
        assertThat(other.publish("s", Sample.class, log).submit(Sample.of(1))).isOne();
    }

    @Test
    void aSubscriberGoesOnWhenTheSameManagerPublishesTheLogAgain() {
        Run run = run("close-timeout=100ms");
        Subscription<Sample> events = subscriber("queue=1KiB").open();
        Sample.submitRange(run.events, 1, 200);
        run.events.awaitStored(200, PATIENCE);
        run.events.close();
        Sample.submitRange(
                run.manager.publish("s", Sample.class, AttrList.empty().with("log", rig.file("log"))), 201, 210);

        assertThat(Sample.take(events, 210)).isEqualTo(Sample.range(1, 210));
    }
}
