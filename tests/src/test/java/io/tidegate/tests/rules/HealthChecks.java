package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.rules.Origin.STREAM;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Health;
import io.tidegate.Health.State;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a health check reads at each end. */
interface HealthChecks {
    @ParameterizedTest
    @EnumSource
    default void bothEndsRecoverFromABreakAndThenEndAndClose(Mode mode, Rig rig) {
        var origin = new Origin(rig, "name=foreman");
        Relay relay = rig.relay(origin.contact);
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE + ", name=worker, redial-timeout=1h");
        var taker = new Taker(mode, manager.subscribe(STREAM, Job.class).from(relay.contact()), (job, info) -> {});
        origin.publication.awaitSubscribers(1, PATIENCE);
        awaitBoth(State.WORKING, origin, taker);
        assertThat(origin.publication.health().cause()).isEmpty();

        origin.separate(relay);
        awaitBoth(State.RECOVERING, origin, taker);
        assertThat(origin.publication.health().cause().orElseThrow()).contains("worker");
        assertThat(taker.subscription.health().cause().orElseThrow()).contains("foreman");

        relay.resume();
        awaitBoth(State.WORKING, origin, taker);
        assertThat(taker.subscription.health().cause()).isEmpty();

        origin.submit(1);
        origin.publication.end();
        awaitBoth(State.ENDED, origin, taker);

        taker.subscription.close();
        origin.publication.close();
        awaitBoth(State.CLOSED, origin, taker);
    }

    @Test
    default void bothEndsFailLoudlyWhenABreakOutlastsTheRedialTimeout(Rig rig) {
        var origin = new Origin(rig, "redial-timeout=50ms");
        Relay relay = rig.relay(origin.contact);
        ConnectionManager manager = rig.manager(AT_LEAST_ONCE + ", redial-timeout=50ms");
        Queue<Notice> notices = Origin.notices(manager);
        var taker = new Taker(manager.subscribe(STREAM, Job.class).from(relay.contact()));
        origin.publication.awaitSubscribers(1, PATIENCE);
        rig.onlyConnection(manager);

        origin.separate(relay);

        awaitBoth(State.FAILED, origin, taker);
        assertThat(origin.publication.health().cause().orElseThrow())
                .contains("redial-timeout")
                .isEqualTo(origin.awaitNotice(Notice.Kind.GAVE_UP).toString());
        assertThat(taker.subscription.health().cause().orElseThrow())
                .contains("redial-timeout")
                .isEqualTo(Origin.awaitNotice(notices, Notice.Kind.GAVE_UP).toString());

        origin.subscriber(AT_LEAST_ONCE).open();
        origin.publication.awaitSubscribers(1, PATIENCE);
        assertThat(origin.publication.health().state()).isEqualTo(State.WORKING);
    }

    @Test
    default void aSubscriptionThatNobodyReadsStillShowsThatItHasGivenUp(Rig rig) {
        var origin = new Origin(rig, "");
        Relay relay = rig.relay(origin.contact);
        ConnectionManager manager = rig.manager("redial-timeout=50ms");
        Subscription<Job> subscription =
                manager.subscribe(STREAM, Job.class).from(relay.contact()).open();
        origin.submit(2);
        patiently().until(() -> manager.statistics().subscriptions().get(0).received() == 2);

        origin.separate(relay);

        patiently().until(() -> subscription.health().state() == State.FAILED);
        assertThat(subscription.next(PATIENCE).number()).isEqualTo(1);
        assertThat(subscription.next(PATIENCE).number()).isEqualTo(2);
        assertThatThrownBy(() -> subscription.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertThatThrownBy(origin.publication::close)
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining("2 events");
    }

    private static void awaitBoth(State state, Origin origin, Taker taker) {
        patiently()
                .untilAsserted(() -> assertThat(List.of(origin.publication.health(), taker.subscription.health()))
                        .extracting(Health::state)
                        .containsOnly(state));
    }
}
