package io.tidegate.tests.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LossyHoldTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    @Test
    void aHoldDoesNotWaitForALossySubscriberThatHasStalled() {
        ConnectionManager sender = rig.manager("peer-timeout=1h");
        var parcels = sender.publish("parcels", Parcel.class);
        Relay relay = rig.relay(rig.listen(sender));
        var viewer = rig.manager("peer-timeout=1h")
                .subscribe("parcels", Parcel.class, AttrList.parse("overflow=latest"))
                .from(relay.contact())
                .open();
        relay.stall();
        Shape shape = Shape.blocks(1 << 20);
        Parcel.submit(sender, parcels, shape);

        assertThat(CompletableFuture.runAsync(() -> {
                    for (int phase = 0; phase < 100; phase++) {
                        sender.holdPulls().close();
                    }
                }))
                .succeedsWithin(Rig.PATIENCE);

        relay.resume();
        assertThat(viewer.next(Rig.PATIENCE).verify()).isEqualTo(shape);
    }
}
