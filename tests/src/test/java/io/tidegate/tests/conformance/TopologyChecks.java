package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Shape;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Who dials whom and when, and streams that share a connection or a subscription. */
interface TopologyChecks {
    @Test
    default void bothDirectionsFlowAtOnceOnOneConnection(Rig rig) {
        Remote other = rig.remote("");
        ConnectionManager manager = rig.manager("");
        Contact contact = rig.listen(manager);
        var inbox = new Inbox();
        var inward = manager.subscribe("inward", Parcel.class).onEvent(inbox);
        var outward = manager.publish("outward", Parcel.class);
        other.subscribe("outward", contact).publish("inward").connect(contact, rig.route);
        List<Shape> shapes = Shape.mixed(30);

        other.submit(shapes).end();
        inbox.awaitArrivals(1);
        shapes.forEach(shape -> Parcel.submit(manager, outward, shape));
        outward.end();

        other.expect(shapes).finish();
        inward.awaitEnd(PATIENCE);
        inbox.assertHolds(shapes);
        rig.onlyConnection(manager);
    }

    @Test
    default void threeProducersFanInEachInItsOwnOrder(Rig rig) {
        List<Remote> producers = List.of(rig.remote(""), rig.remote(""), rig.remote(""));
        ConnectionManager stager = rig.manager("memory.receive=16MiB");
        Contact contact = rig.listen(stager);
        var inbox = new Inbox();
        var subscription = stager.subscribe("parcels", Parcel.class).onEvent(inbox);
        producers.forEach(producer -> producer.publish("parcels").connect(contact, rig.route));
        assertThat(stager.connections()).hasSize(3).allSatisfy(rig.route::assertRan);
        List<Shape> shapes = Shape.mixed(10);

        producers.forEach(producer -> producer.submit(shapes).end());
        subscription.awaitEnd(3, PATIENCE);

        inbox.assertHolds(3, shapes);
    }

    @ParameterizedTest(name = "dialler first: {0}")
    @ValueSource(booleans = {true, false})
    default void aPublisherDialsItsSubscriberInEitherStartOrder(boolean diallerFirst, Rig rig) {
        Path file = rig.file("contact");
        Remote publisher = rig.remote("").publish("parcels");
        publisher.finish();
        if (diallerFirst) {
            publisher.begin(Remote.Command.CONNECT, file);
            String before = publisher.process().out();
            patiently().during(MOMENT).until(() -> publisher.process().out().equals(before));
        }

        ConnectionManager subscriber = rig.manager("");
        subscriber.listen(rig.address(rig.route).with("contact-file", file));
        var inbox = new Inbox();
        var subscription = subscriber.subscribe("parcels", Parcel.class).onEvent(inbox);
        if (!diallerFirst) {
            publisher.begin(Remote.Command.CONNECT, file);
        }

        assertThat(publisher.finish()).isEqualTo(rig.route.transport);
        publisher.submit(Shape.mixed(1)).end();
        subscription.awaitEnd(PATIENCE);
        inbox.assertHolds(Shape.mixed(1));
        rig.onlyConnection(subscriber);
    }

    @ParameterizedTest(name = "dialler first: {0}")
    @ValueSource(booleans = {true, false})
    default void aSubscriberDialsItsPublisherInEitherStartOrder(boolean diallerFirst, Rig rig) throws Exception {
        Path file = rig.file("contact");
        ConnectionManager subscriber = rig.manager("");
        var inbox = new Inbox();
        var subscribing = new FutureTask<>(() -> subscriber
                .subscribe("parcels", Parcel.class)
                .from(Contact.parse(file.toString()))
                .onEvent(inbox));
        if (diallerFirst) {
            new Thread(subscribing).start();
            patiently().during(MOMENT).until(() -> !subscribing.isDone());
        }

        Remote publisher = rig.remote("");
        publisher.listen(rig.address(rig.route).with("contact-file", file));
        publisher.publish("parcels").begin(Remote.Command.AWAIT_SUBSCRIBER, "");
        publisher.submit(Shape.mixed(1)).end();
        if (!diallerFirst) {
            subscribing.run();
        }

        subscribing.get(PATIENCE.toSeconds(), TimeUnit.SECONDS).awaitEnd(PATIENCE);
        inbox.assertHolds(Shape.mixed(1));
        rig.onlyConnection(subscriber);
    }

    @Test
    default void aReceivedBlockIsForwardedToAThirdManager(Rig rig) {
        Rig.Pair first = rig.pair();
        ConnectionManager relay = first.receiver();
        ConnectionManager last = rig.manager("");
        var inbox = new Inbox();
        last.subscribe("onward", Parcel.class).onEvent(inbox);
        var onward = new Rig.Pair(rig.route, relay, last, rig.listen(last)).publish("onward", Parcel.class);
        relay.subscribe("parcels", Parcel.class).onEvent(parcel -> onward.submit(parcel));
        var parcels = first.publish("parcels", Parcel.class);
        List<Shape> shapes = Shape.mixed(8);

        long count = first.submit(parcels, shapes);
        parcels.awaitHandled(count, PATIENCE);
        onward.awaitHandled(count, PATIENCE);

        inbox.assertHolds(shapes);
    }
}
