package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;

import io.tidegate.ConnectionManager;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import java.util.function.Function;

/** A publication and a subscription whose connection passes through a relay. */
record Relayed(Source source, ConnectionManager subscriber, Subscription<Item> subscription, Relay relay) {
    /** Joins the source to a new manager with these settings, where {@code start} starts the subscription. */
    static Relayed open(
            Rig rig,
            Dialler dialler,
            Source source,
            String settings,
            Function<SubscriptionBuilder<Item>, Subscription<Item>> start) {
        ConnectionManager subscriber = Source.manager(rig, settings);
        SubscriptionBuilder<Item> builder = subscriber.subscribe(Source.STREAM, Item.class);
        Relay relay = rig.relay(rig.listen(dialler == Dialler.PUBLISHER ? subscriber : source.manager));
        Subscription<Item> subscription =
                start.apply(dialler == Dialler.PUBLISHER ? builder : builder.from(relay.contact()));
        if (dialler == Dialler.PUBLISHER) {
            source.publication.connect(relay.contact());
        }
        source.publication.awaitSubscribers(1, PATIENCE);
        rig.onlyConnection(subscriber);
        return new Relayed(source, subscriber, subscription, relay);
    }

    /** Breaks the connection until the relay is resumed, and waits for both ends to notice. */
    void separate() {
        relay.suspend();
        patiently()
                .until(() -> source.publication.subscribers() == 0
                        && subscriber.connections().isEmpty());
    }

    void reunite() {
        relay.resume();
        source.publication.awaitSubscribers(1, PATIENCE);
    }
}
