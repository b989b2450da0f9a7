package io.tidegate.tests.conformance;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Inbox;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One publication serves subscribers on different transports at once. */
class FanOutTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    @Test
    void onePublicationFeedsSocketsSharedMemoryAndAPlugin() {
        fanOut(List.of(Route.SOCKET_TCP, Route.SOCKET_UNIX, Route.FABRIC_LOCAL, Route.PLUGIN));
    }

    @Test
    @NeedsLibfabric
    void onePublicationFeedsEveryRoute() {
        // TLS is not for a subscriber alone to choose, and verbs needs the guest.
        fanOut(List.copyOf(EnumSet.complementOf(EnumSet.of(Route.SOCKET_TLS, Route.FABRIC_VERBS))));
    }

    private void fanOut(List<Route> routes) {
        // The publisher states no wish, so each subscriber's decides. Its memory is reused many times over, which
        // damages an event if a block is given back before the slowest subscriber has pulled it.
        Remote publisher = rig.remote(AttrList.parse("memory.send=8MiB")).publish("parcels");
        Map<Subscription<Parcel>, Inbox> inboxes = new HashMap<>();
        for (Route route : routes) {
            ConnectionManager subscriber = rig.manager(route.settings(""));
            var inbox = new Inbox();
            inboxes.put(subscriber.subscribe("parcels", Parcel.class).onEvent(inbox), inbox);
            publisher.connect(subscriber.listen(rig.address(route)), route);
            assertThat(subscriber.connections()).singleElement().satisfies(route::assertRan);
        }

        publisher.submit(Shape.mixed(20)).end().awaitHandled().finish();

        inboxes.forEach((subscription, inbox) -> {
            subscription.awaitEnd(PATIENCE);
            inbox.assertHolds(Shape.mixed(20));
        });
    }
}
