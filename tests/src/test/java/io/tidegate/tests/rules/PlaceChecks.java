package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.rules.Origin.STREAM;
import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.Health.State;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who gets the events that a subscriber leaves behind. */
interface PlaceChecks {
    @Test
    default void aNameAloneAsksForAPlace(Rig rig) {
        var origin = new Origin(rig, "");
        origin.subscriber("subscriber=archive").open().close();
        origin.submit(3);
        origin.publication.end();

        new Taker(origin.subscriber("subscriber=archive")).assertEndsWith(1, 3);
    }

    @Test
    default void theEventsThatAGroupsLastMemberGivesUpAreReported(Rig rig) {
        var origin = new Origin(rig, "");
        var member = origin.subscriber("").group("workers").open();
        origin.submit(10);

        member.unsubscribe();

        assertThatThrownBy(origin::awaitHandled).hasMessageContaining("10 events not known to be handled");
    }

    String NAMED = AT_LEAST_ONCE + ", subscriber=archive";

    @ParameterizedTest
    @EnumSource
    default void aCleanCloseLeavesWhatWasNotHandledToTheNextSubscriber(Mode mode, Rig rig) {
        var origin = new Origin(rig, "");
        var own = new CompletableFuture<Subscription<Job>>();
        var first = new Taker(
                mode,
                origin.subscriber(AT_LEAST_ONCE),
                (job, info) -> own.join().close());
        own.complete(first.subscription);
        origin.submit(5);
        origin.awaitNoSubscriber();
        origin.assertUnhandled(5);

        var second = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();

        assertThat(first.sequences()).containsExactly(1L);
        // A handler has returned from its event, whereas next was not called again.
        second.assertEndsWith(mode == Mode.NEXT ? 1 : 2, 5);
        origin.awaitHandled();
    }

    @Test
    default void closingTheManagerKeepsItsSubscribersPlaces(Rig rig) {
        var origin = new Origin(rig, "");
        try (ConnectionManager manager = rig.manager(AT_LEAST_ONCE)) {
            Subscription<Job> first = origin.subscriber(manager).open();
            origin.submit(5);
            assertThat(first.next(PATIENCE).number()).isEqualTo(1);
            first.acknowledge();
        }
        origin.awaitNoSubscriber();
        origin.submit(1);

        var second = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();

        second.assertEndsWith(2, 6);
    }

    @Test
    default void anEventWhoseWorkThrewPastTheCloseGoesToAnotherMember(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> first = origin.subscriber("").group("workers").open();
        origin.submit(1);
        assertThat(first.next(PATIENCE).number()).isEqualTo(1);
        var second = new Taker(origin.subscriber("").group("workers"));

        assertThatThrownBy(() -> {
                    try (first) {
                        throw new IOException("the disk is full");
                    }
                })
                .isInstanceOf(IOException.class);

        assertThat(second.awaitSeen(1)).containsExactly(new Seen(1, 0, true, false));
        origin.awaitHandled();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void aVisitorThatTookOverAPlaceHandsBackWhatItDidNotHandle(boolean unsubscribes, Rig rig) {
        var origin = new Origin(rig, "");
        kill(rig, origin, AT_LEAST_ONCE);
        origin.submit(10);

        Subscription<Job> visitor = origin.subscriber(AT_LEAST_ONCE).open();
        assertThat(visitor.next(PATIENCE).number()).isEqualTo(1);
        assertThat(visitor.next(PATIENCE).number()).isEqualTo(2);
        visitor.acknowledge();
        if (unsubscribes) {
            visitor.unsubscribe();
        } else {
            visitor.close();
        }
        origin.awaitNoSubscriber();
        var returned = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();

        returned.assertEndsWith(3, 10);
        origin.awaitHandled();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", subscriber=operator"})
    default void aNamedPlaceIsResumedOnlyByItsName(String visitorName, Rig rig) {
        var origin = new Origin(rig, "");
        kill(rig, origin, NAMED);
        origin.submit(10);

        Subscription<Job> visitor =
                origin.subscriber(AT_LEAST_ONCE + visitorName).open();
        origin.submit(1);
        assertThat(visitor.next(PATIENCE).number()).isEqualTo(11);
        visitor.unsubscribe();
        var returned = new Taker(origin.subscriber(NAMED));
        origin.publication.end();

        returned.assertEndsWith(1, 11);
        origin.awaitHandled();
    }

    @Test
    default void aPlaceIsHeldForTheSubscribersRedialTimeoutIfThatIsLonger(Rig rig) {
        var origin = new Origin(rig, "redial-timeout=20ms");
        Relay relay = rig.relay(origin.contact);
        var taker = new Taker(rig.manager(AT_LEAST_ONCE + ", redial-timeout=1h")
                .subscribe(STREAM, Job.class)
                .from(relay.contact()));
        origin.publication.awaitSubscribers(1, PATIENCE);

        origin.separate(relay);
        origin.submit(5);
        patiently().during(MOMENT).until(() -> origin.onlyAccount().queued() == 5);
        relay.resume();
        origin.publication.end();

        taker.assertEndsWith(1, 5);
    }

    @ParameterizedTest
    @ValueSource(strings = {AT_LEAST_ONCE, NAMED})
    default void aSubscriberThatReturnsTooLateIsToldWhatItMissed(String settings, Rig rig) {
        var origin = new Origin(rig, "redial-timeout=20ms");
        Subscription<Job> first = origin.subscriber(settings).open();
        origin.submit(5);
        assertThat(first.next(PATIENCE).number()).isEqualTo(1);
        first.close();

        assertThat(origin.awaitNotice(Notice.Kind.GAVE_UP).toString()).contains("redial-timeout", "5 queued events");
        assertThatThrownBy(origin::awaitHandled).isInstanceOf(PeerLostException.class);
        origin.submit(2);
        var late = new Taker(origin.subscriber(settings));
        origin.submit(1);

        assertThat(late.awaitSeen(1)).containsExactly(new Seen(8, 7, false, false));
        origin.awaitHandled();
    }

    @Test
    default void unsubscribingGivesUpThePlaceAndItsEvents(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> first = origin.subscriber(NAMED).open();
        origin.submit(5);
        assertThat(first.next(PATIENCE).number()).isEqualTo(1);

        first.unsubscribe();

        patiently().until(() -> origin.publication.statistics().isEmpty());
        assertThat(origin.publication.health().state()).isEqualTo(State.WORKING);
        assertThatThrownBy(() -> first.next(PATIENCE)).isInstanceOf(ClosedException.class);
        var second = new Taker(origin.subscriber(NAMED));
        origin.submit(1);
        origin.publication.end();
        second.assertEndsWith(6, 6);
    }

    @Test
    default void aNamesakeReplacesARunningSubscriberWhichIsToldAndStaysAway(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> first = origin.subscriber(NAMED).open();
        origin.submit(2);
        assertThat(first.next(PATIENCE).number()).isEqualTo(1);
        assertThat(first.next(PATIENCE).number()).isEqualTo(2);
        origin.publication.awaitHandled(1, PATIENCE);

        var second = new Taker(origin.subscriber(NAMED));
        origin.submit(1);

        assertThatThrownBy(() -> first.next(PATIENCE))
                .isInstanceOf(TidegateException.class)
                .hasMessageContaining("its name");
        assertThat(first.health().state()).isEqualTo(State.FAILED);
        assertThat(origin.onlyAccount().name()).isEqualTo("archive");
        origin.publication.end();
        second.assertEndsWith(2, 3);
        assertThat(second.seen().get(0).redelivered()).isTrue();
    }

    @Test
    default void piecesThatAKilledSubscriberHadDeferredGoToItsReplacement(Rig rig) {
        var origin = new Origin(rig, "");
        Relay relay = rig.relay(origin.contact);
        List<Receipt> step = new CopyOnWriteArrayList<>();
        var stager = new Taker(
                Mode.HANDLER,
                rig.manager(AT_LEAST_ONCE).subscribe(STREAM, Job.class).from(relay.contact()),
                (job, info) -> {
                    step.add(info.defer());
                    if (job.number() == 4) {
                        step.forEach(Receipt::done);
                    }
                });
        origin.submit(7, 0, 200 * KIB);
        stager.awaitSeen(7);
        origin.publication.awaitHandled(4, PATIENCE);

        origin.separate(relay);
        stager.subscription.close();
        step.forEach(Receipt::done);
        var replacement = new Taker(origin.subscriber(AT_LEAST_ONCE));
        origin.publication.end();

        replacement.assertEndsWith(5, 7);
        assertThat(replacement.seen()).allMatch(Seen::redelivered);
    }

    /** Leaves the origin with a subscriber that went without a word. */
    private static void kill(Rig rig, Origin origin, String settings) {
        Relay relay = rig.relay(origin.contact);
        try (ConnectionManager manager = rig.manager(settings)) {
            manager.subscribe(STREAM, Job.class).from(relay.contact()).open();
            origin.publication.awaitSubscribers(1, PATIENCE);
            origin.separate(relay);
        }
    }
}
