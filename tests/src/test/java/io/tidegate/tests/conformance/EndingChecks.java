package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A publisher that ended, one that left, one that was killed and one that fell silent can all be told apart. */
interface EndingChecks {
    @Test
    default void submitEndAndCloseAtOnceDeliversEverythingAndThenTheEnd(Rig rig) {
        ConnectionManager subscriber = rig.manager("");
        var inbox = new Inbox();
        var subscription = subscriber.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote publisher = rig.remote("").publish("parcels").connect(rig.listen(subscriber), rig.route);

        publisher.submit(Shape.mixed(5)).end().close().finish();

        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(Shape.mixed(5));
    }

    @Test
    default void submitAndCloseAtOnceDeliversEverythingAndThenAPublisherThatLeft(Rig rig) {
        ConnectionManager subscriber = rig.manager("");
        var subscription = subscriber.subscribe("parcels", Parcel.class).open();
        Remote publisher = rig.remote("").publish("parcels").connect(rig.listen(subscriber), rig.route);

        // Nothing is taken until the publisher has gone, so its events must outlive the connection.
        publisher.submit(Shape.mixed(2)).close().finish();

        var inbox = new Inbox();
        Shape.mixed(2).forEach(shape -> inbox.handle(subscription.next(PATIENCE), subscription.info()));
        inbox.assertHolds(Shape.mixed(2));
        assertThatThrownBy(() -> subscription.next(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContainingAll(publisher.process().pid() + "@", "without ending");
    }

    @Test
    default void aPeerKilledMidPullIsLostToEveryWaitAndDeliversNothingPartial(Rig rig) {
        Path file = rig.file("trace");
        Shape body = Shape.blocks(32 * MIB);
        // Tiny chunks drag the pull out. There is room for one body, so the next fits only if this one's is freed.
        ConnectionManager survivor = rig.manager(
                "memory.receive=48MiB, peer-timeout=forever, redial-timeout=0s, pull.chunk=8, trace=" + file);
        Contact contact = rig.listen(survivor);
        var inbox = new Inbox();
        var subscription = survivor.subscribe("parcels", Parcel.class).onEvent(inbox);
        var replies = survivor.publish("replies", Parcel.class);
        Remote victim = rig.remote("pull.period=1h, pull.windows=30m..31m, pull.base=" + Instant.now());
        victim.subscribe("replies", contact).publish("parcels").connect(contact, rig.route);
        Connection connection = rig.onlyConnection(survivor);
        long reply = Parcel.submit(survivor, replies, Shape.LARGE);
        victim.submit(List.of(Shape.SMALL, body, Shape.SMALL)).end().finish();
        patiently().until(() -> Files.readString(file).contains("\"chunk\""));

        victim.process().kill();

        String name = victim.process().pid() + "@";
        assertThatThrownBy(() -> subscription.awaitEnd(PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining(name)
                .hasMessageNotContaining("without ending");
        assertThatThrownBy(() -> replies.awaitHandled(reply, PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContaining(name);
        assertThat(connection.isOpen()).isFalse();
        inbox.assertHolds(List.of(Shape.SMALL));

        survivor.reschedule(AttrList.empty());
        rig.remote("")
                .publish("parcels")
                .connect(contact, rig.route)
                .submit(List.of(body))
                .end();
        subscription.awaitEnd(PATIENCE);
        assertThat(inbox.arrivals()).extracting(Inbox.Arrival::shape).containsExactly(Shape.SMALL, body);
    }

    @Test
    default void noEventSucceedsOnceADialledSubscriberIsKilled(Rig rig) {
        Remote victim = rig.remote("").subscribe("parcels");
        Contact contact = victim.listen(rig.address(rig.route));
        ConnectionManager survivor = rig.manager("peer-timeout=forever, redial-timeout=0s");
        var parcels = survivor.publish("parcels", Parcel.class);
        Connection connection = rig.route.assertRan(parcels.connect(contact));
        parcels.awaitHandled(Parcel.submit(survivor, parcels, Shape.LARGE), PATIENCE);

        victim.process().kill();

        patiently().until(() -> !connection.isOpen());
        for (Shape shape : List.of(Shape.SMALL, Shape.LARGE)) {
            assertThatThrownBy(() -> parcels.awaitHandled(Parcel.submit(survivor, parcels, shape), PATIENCE))
                    .isInstanceOf(PeerLostException.class)
                    .hasMessageContaining(victim.process().pid() + "@");
        }
    }

    @Test
    default void aPauseBreaksNothingUntilItOutlastsPeerTimeout(Rig rig) {
        ConnectionManager patient = rig.manager("peer-timeout=2m");
        ConnectionManager impatient = rig.manager("peer-timeout=2s");
        var inbox = new Inbox();
        var kept = patient.subscribe("parcels", Parcel.class).onEvent(inbox);
        Remote sleeper = rig.remote("").publish("parcels").connect(rig.listen(patient), rig.route);
        Connection steady = rig.onlyConnection(patient);
        sleeper.submit(Shape.mixed(1)).finish();
        // Last, so that the sleeper has no work during which the short timeout could fire.
        var replies = impatient.publish("replies", Parcel.class);
        sleeper.subscribe("replies", rig.listen(impatient)).finish();
        rig.onlyConnection(impatient);

        sleeper.process().signal("STOP");

        long reply = Parcel.submit(impatient, replies, Shape.SMALL);
        assertThatThrownBy(() -> replies.awaitHandled(reply, PATIENCE))
                .isInstanceOf(PeerLostException.class)
                .hasMessageContainingAll(sleeper.process().pid() + "@", "peer-timeout");

        sleeper.process().signal("CONT");

        sleeper.end();
        kept.awaitEnd(PATIENCE);
        inbox.assertHolds(Shape.mixed(1));
        assertThat(steady.isOpen()).isTrue();
    }
}
