package io.tidegate.tests.rules;

import static io.tidegate.tests.rules.Origin.AT_LEAST_ONCE;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Health.State;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Rig;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** A consumer that takes its events itself. */
interface PollChecks {
    @Test
    default void pollReturnsNullWhereNextThrowsAndHealthTellsTheEnd(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> subscription = origin.subscriber(AT_LEAST_ONCE).open();

        assertThat(subscription.poll(Duration.ZERO)).isNull();
        assertThat(subscription.poll(Duration.ofMillis(10))).isNull();
        assertThatThrownBy(() -> subscription.next(Duration.ZERO)).isInstanceOf(DeadlineException.class);
        assertThat(subscription.health().state()).isEqualTo(State.WORKING);

        origin.submit(1);
        origin.publication.end();
        assertThat(subscription.poll(PATIENCE).number()).isEqualTo(1);
        assertThat(subscription.poll(PATIENCE)).isNull();
        assertThat(subscription.health().state()).isEqualTo(State.ENDED);
        origin.awaitHandled();
    }

    @Test
    default void pollGoesOnPastTheEndOfAPublisherThatDialledIn(Rig rig) {
        ConnectionManager manager = rig.manager("");
        Subscription<Job> subscription =
                manager.subscribe(Origin.STREAM, Job.class).open();
        Contact contact = rig.listen(manager);

        for (int publishers = 0; publishers < 3; publishers++) {
            var origin = new Origin(rig, "name=rank" + publishers);
            origin.publication.connect(contact);
            origin.submit(1);
            origin.publication.end();
            assertThat(subscription.poll(PATIENCE).number()).isEqualTo(1);
            assertThat(subscription.info().publisher().name()).isEqualTo("rank" + publishers);
        }
    }

    @Test
    default void acknowledgeHandlesTheEventInHandAndClosesItsBlocks(Rig rig) {
        var origin = new Origin(rig, "");
        Subscription<Job> subscription = origin.subscriber(AT_LEAST_ONCE).open();
        subscription.acknowledge();
        origin.submit(2, 0, MIB);
        Job job = subscription.poll(PATIENCE);
        origin.assertUnhandled(1);

        subscription.acknowledge();
        subscription.acknowledge();

        origin.publication.awaitHandled(1, PATIENCE);
        origin.assertUnhandled(2);
        assertThatThrownBy(job::isIntact).hasMessageContaining("closed");
        assertThatThrownBy(subscription.info()::defer).isInstanceOf(IllegalStateException.class);
        assertThat(subscription.poll(PATIENCE).number()).isEqualTo(2);
        origin.publication.end();
        subscription.acknowledge();
        subscription.awaitEnd(PATIENCE);
    }

    @Test
    default void aSubscriptionWithAHandlerCannotBePolledOrAcknowledged(Rig rig) {
        Subscription<Job> subscription = new Origin(rig, "").subscriber("").onEvent(job -> {});

        assertThatThrownBy(() -> subscription.poll(Duration.ZERO)).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(subscription::acknowledge).isInstanceOf(IllegalStateException.class);
    }
}
