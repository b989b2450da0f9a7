package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.STREAM;
import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Health.State;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Key;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Publishers that dial their subscribers. */
interface DiallingChecks {
    /** A subscriber that listens. */
    record Listener(Taker taker, Contact contact) {
        static Listener open(Rig rig, String settings) {
            ConnectionManager manager = rig.manager(settings);
            return new Listener(new Taker(manager.subscribe(STREAM, Job.class)), rig.listen(manager));
        }

        static Listener dialledBy(Origin origin, Rig rig) {
            Listener listener = open(rig, "");
            rig.route.assertRan(origin.publication.connect(listener.contact));
            return listener;
        }
    }

    @Test
    default void oneSubscribersLossIsThrownOnceAndTheLastOnesEveryTime(Rig rig) {
        var origin = new Origin(rig, "");
        Listener leaver = Listener.dialledBy(origin, rig);
        Listener stayer = Listener.dialledBy(origin, rig);

        leaver.taker().subscription.close();
        origin.awaitNotice(Notice.Kind.SUBSCRIBER_LEFT);

        assertThatThrownBy(() -> origin.submit(1)).isInstanceOf(PeerLostException.class);
        origin.submit(3);
        origin.awaitHandled();
        assertThat(stayer.taker().sequences()).containsExactly(1L, 2L, 3L);

        stayer.taker().subscription.close();
        origin.awaitNoSubscriber();
        for (int attempt = 0; attempt < 3; attempt++) {
            assertThatThrownBy(() -> origin.submit(1)).isInstanceOf(PeerLostException.class);
        }
        assertThat(origin.publication.disconnect(leaver.contact())).isTrue();
        assertThat(origin.publication.disconnect(stayer.contact())).isTrue();
        assertThat(origin.submit(1)).isEqualTo(4);
        assertThat(origin.publication.health().state()).isEqualTo(State.WORKING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", Origin.AT_LEAST_ONCE})
    default void aSubscriberThatIsDisconnectedIsToldAndHoldsNobodyUp(String delivery, Rig rig) {
        var origin = new Origin(rig, "");
        Listener stayer = Listener.dialledBy(origin, rig);
        ConnectionManager manager = rig.manager(rig.route.settings(delivery).with("queue", "16KiB"));
        Subscription<Job> stalled = manager.subscribe(STREAM, Job.class).open();
        Contact contact = rig.listen(manager);
        origin.publication.connect(contact);
        CompletableFuture<Long> submitted =
                CompletableFuture.supplyAsync(() -> origin.submit(100, 1000, 0), Taker::onNewThread);
        patiently().until(() -> origin.publication.statistics().get(1).holdingUp());

        assertThat(origin.publication.disconnect(contact)).isTrue();

        assertThat(submitted).succeedsWithin(PATIENCE);
        assertThat(origin.publication.disconnect(contact)).isFalse();
        origin.publication.end();
        origin.awaitHandled();
        stayer.taker().assertEndsWith(1, 100);
        assertThatThrownBy(() -> IntStream.range(0, 100).forEach(unused -> stalled.next(PATIENCE)))
                .isInstanceOf(TidegateException.class)
                .hasMessageContaining("disconnected");
    }

    @Test
    default void disconnectingASubscriberThatIsAwayEndsTheWaitForIt(Rig rig) {
        var origin = new Origin(rig, "");
        Relay relay = rig.relay(Listener.open(rig, Origin.AT_LEAST_ONCE).contact());
        origin.publication.connect(relay.contact());
        origin.separate(relay);
        origin.submit(3);
        assertThat(origin.publication.health().state()).isEqualTo(State.RECOVERING);

        assertThat(origin.publication.disconnect(relay.contact())).isTrue();

        origin.awaitHandled();
        assertThat(origin.publication.health().state()).isEqualTo(State.WORKING);
        relay.resume();
        patiently().during(MOMENT).until(() -> origin.publication.statistics().isEmpty());
    }

    @Test
    default void givingUpOnADialledLossySubscriberIsReportedAndStopsNothing(Rig rig) {
        var origin = new Origin(rig, "redial-timeout=100ms");
        Listener viewer = Listener.open(rig, "overflow=latest");
        Relay relay = rig.relay(viewer.contact());
        origin.publication.connect(relay.contact());

        origin.separate(relay);

        Notice notice = origin.awaitNotice(Notice.Kind.GAVE_UP);
        assertThat(notice.stream()).contains(STREAM);
        assertThat(notice.toString())
                .contains(
                        "redial-timeout",
                        relay.contact()
                                .attributes()
                                .get(Key.text("address").list())
                                .get(0));
        assertThat(origin.publication.health().state()).isEqualTo(State.FAILED);
        assertThat(origin.publication.health().cause()).contains(notice.toString());
        origin.submit(2);

        relay.resume();
        origin.publication.connect(relay.contact());
        assertThat(origin.publication.health().state()).isEqualTo(State.WORKING);
        origin.submit(1);
        assertThat(viewer.taker().awaitSeen(1)).containsExactly(new Seen(3, 2, false, false));
    }

    @Test
    default void aDialledLossySubscriberIsDialledAgainForAsLongAsItAsks(Rig rig) {
        var origin = new Origin(rig, "redial-timeout=20ms");
        Listener viewer = Listener.open(rig, "overflow=latest, redial-timeout=1h");
        Relay relay = rig.relay(viewer.contact());
        origin.publication.connect(relay.contact());

        relay.unplug();
        relay.cut();
        origin.awaitNoSubscriber();
        origin.submit(3);
        patiently().during(MOMENT).until(() -> origin.publication.health().state() == State.RECOVERING);
        relay.resume(viewer.contact());

        assertThat(viewer.taker().awaitSeen(1)).containsExactly(new Seen(3, 2, false, false));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aNamedProducersSuccessorTakesItsPlace(boolean killed, Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=1h");
        List<Seen> seen = new CopyOnWriteArrayList<>();
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent((job, info) -> seen.add(Seen.of(info)));
        Contact contact = rig.listen(manager);
        Relay relay = rig.relay(contact);
        var first = new Origin(rig, "name=rank0");
        first.publication.connect(relay.contact());
        first.submit(1);
        first.awaitHandled();
        if (killed) {
            first.separate(relay);
        }
        first.manager.close();
        patiently().until(() -> stager.health().state() == State.RECOVERING);

        for (String name : List.of("rank1", "rank0")) {
            var producer = new Origin(rig, "name=" + name);
            producer.publication.connect(contact);
            producer.submit(1);
            producer.publication.end();
            producer.awaitHandled();
        }

        stager.awaitEnd(2, PATIENCE);
        assertThat(seen).extracting(Seen::restarted).containsExactly(false, false, true);
        assertThat(stager.health().state()).isEqualTo(State.WORKING);
    }

    @ParameterizedTest
    @CsvSource({"true, false", "false, true"})
    default void aSuccessorThatResumesIsNoRestart(boolean resumes, boolean restarted, Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=1h");
        List<Seen> seen = new CopyOnWriteArrayList<>();
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent((job, info) -> seen.add(Seen.of(info)));
        Contact contact = rig.listen(manager);
        attempt(rig, contact, "name=rank0").manager.close();
        patiently().until(() -> stager.health().state() == State.RECOVERING);

        attempt(rig, contact, "name=rank0,resumes=" + resumes).publication.end();

        stager.awaitEnd(PATIENCE);
        assertThat(seen).extracting(Seen::restarted).containsExactly(false, restarted);
    }

    @Test
    default void anEndIsTakenBackWhileASuccessorResumes(Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=1h");
        Queue<Notice> notices = Origin.notices(manager);
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent(job -> {});
        Contact contact = rig.listen(manager);
        attempt(rig, contact, "name=rank0").publication.end();
        stager.awaitEnd(1, PATIENCE);

        Origin again = attempt(rig, contact, "name=rank0,resumes=true");
        assertThatThrownBy(() -> stager.awaitEnd(1, Duration.ZERO)).hasMessageContaining("0 of 1 publishers");
        notices.clear();
        again.publication.end();
        Origin.awaitNotice(notices, Notice.Kind.PUBLISHER_ENDED);
        stager.awaitEnd(1, PATIENCE);
        assertThatThrownBy(() -> stager.awaitEnd(2, Duration.ZERO)).hasMessageContaining("1 of 2 publishers");

        attempt(rig, contact, "name=rank0").publication.end();
        stager.awaitEnd(2, PATIENCE);
    }

    @Test
    default void aSuccessorThatComesBeforeItsPredecessorsEndCountsInItsPlace(Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=1h");
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent(job -> {});
        Contact contact = rig.listen(manager);
        Origin first = attempt(rig, contact, "name=rank0");
        Origin again = attempt(rig, contact, "name=rank0,resumes=true");

        again.publication.end();
        stager.awaitEnd(1, PATIENCE);
        assertThat(stager.isOver(1)).as("while one is connected").isFalse();
        first.publication.end();

        patiently().until(() -> stager.isOver(1));
        assertThat(stager.isOver(2)).isFalse();
        assertThatThrownBy(() -> stager.whenDelivered(2).get(0, TimeUnit.SECONDS))
                .isInstanceOf(TimeoutException.class);
    }

    @Test
    default void aSuccessorThatStillWaitsForTheConsumerIsOvertakenToo(Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=1h");
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).open();
        Contact contact = rig.listen(manager);
        List<Origin> attempts = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            var producer = new Origin(rig, "name=rank0,resumes=true");
            producer.publication.connect(contact);
            producer.submit(1);
            attempts.add(producer);
            if (i == 0) {
                producer.publication.end();
                producer.manager.close();
            }
            long received = i + 1;
            patiently().until(() -> manager.statistics().subscriptions().get(0).received() == received);
        }

        attempts.subList(1, 3).forEach(producer -> producer.publication.end());

        patiently().until(() -> stager.poll(Duration.ZERO) == null && stager.isOver(1));
        assertThat(stager.isOver(2)).isFalse();
    }

    @Test
    default void aSuccessorOfAPublisherThatWasGivenUpCountsInItsPlace(Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=20ms");
        Queue<Notice> notices = Origin.notices(manager);
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent(job -> {});
        Contact contact = rig.listen(manager);
        attempt(rig, contact, "name=rank0").manager.close();
        Origin.awaitNotice(notices, Notice.Kind.GAVE_UP);
        assertThat(stager.isOver(1)).as("before the loss is thrown").isFalse();
        assertThatThrownBy(() -> stager.awaitEnd(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertThat(stager.isOver(1)).isTrue();

        Origin again = attempt(rig, contact, "name=rank0");
        assertThat(stager.isOver(1)).isFalse();
        again.publication.end();

        stager.awaitEnd(1, PATIENCE);
        assertThat(stager.isOver(1)).isTrue();
        assertThat(stager.isOver(2)).isFalse();
    }

    @Test
    default void anEndThatCameThroughAFolderIsTakenBackToo(Rig rig, @TempDir Path contacts) {
        Subscription<Job> stager = rig.manager("redial-timeout=1h")
                .subscribe(STREAM, Job.class)
                .from(Contact.of(contacts))
                .onEvent(job -> {});
        for (String settings : List.of("name=rank0", "name=rank0,resumes=true")) {
            ConnectionManager producer = rig.manager(settings);
            Publication<Job> jobs = producer.publish(STREAM, Job.class);
            producer.listen(rig.address(rig.route).with("contact-file", contacts.resolve(settings + ".contact")));
            jobs.awaitSubscribers(1, PATIENCE);
            jobs.awaitHandled(jobs.submit(Job.of(1)), PATIENCE);
            jobs.end();
            stager.awaitEnd(1, PATIENCE);
            producer.close();
        }

        assertThatThrownBy(() -> stager.awaitEnd(2, Duration.ZERO)).hasMessageContaining("1 of 2 publishers");
    }

    /** Returns a producer that has dialled, and whose one job is handled. */
    private static Origin attempt(Rig rig, Contact subscriber, String settings) {
        var producer = new Origin(rig, settings);
        producer.publication.connect(subscriber);
        producer.submit(1);
        producer.awaitHandled();
        return producer;
    }

    @Test
    default void aNamedProducerThatHasNoSuccessorIsReportedAsLost(Rig rig) {
        ConnectionManager manager = rig.manager("redial-timeout=20ms");
        Queue<Notice> notices = Origin.notices(manager);
        Subscription<Job> stager = manager.subscribe(STREAM, Job.class).onEvent(job -> {});
        var producer = new Origin(rig, "name=rank0");
        rig.route.assertRan(producer.publication.connect(rig.listen(manager)));

        producer.manager.close();

        assertThatThrownBy(() -> stager.awaitEnd(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining("rank0");
        assertThat(Origin.awaitNotice(notices, Notice.Kind.GAVE_UP).peer().name())
                .isEqualTo("rank0");
        assertThat(stager.health().state()).isEqualTo(State.FAILED);
    }
}
