package io.tidegate.tests.rdma;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.rdma.Kernel.Counters;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Processes under {@code ulimit -l}, which name no transport. */
class LockedMemoryChecks {
    /** As between hosts, `local` is out. An emulated processor is slow to load libfabric. */
    private static final AttrList APART = AttrList.parse("fabric.shm-dir=/absent, connect-timeout=2m");

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_VERBS);

    private final Counters card = Counters.of("rxe0");

    @Test
    void under8MiBEventsArriveBySocketAndTheReasonNamesTheLimit() {
        Remote limited = limitedTo(8 * MIB).subscribe("parcels");
        ConnectionManager sender = rig.manager(APART);
        var parcels = sender.publish("parcels", Parcel.class);

        Connection connection = parcels.connect(limited.listen(rig.address(rig.route)));
        Parcel.submit(sender, parcels, Shape.LARGE);
        parcels.end();

        limited.expect(List.of(Shape.LARGE)).finish();
        assertThat(connection.transport()).isEqualTo("socket");
        assertThat(connection.rejected().toString())
                .contains("fabric/verbs: at the listener", "locked-memory limit is 8 MiB", "ulimit -l");
        assertThat(limited.process().err()).contains("Connections do without rxe0");
    }

    @Test
    void under64MiBAtBothEndsABlockOf256MiBArrivesOverVerbs() {
        Remote receiver = limitedTo(64 * MIB).subscribe("parcels");
        Contact contact = receiver.listen(rig.address(rig.route));
        Remote sender = limitedTo(64 * MIB).publish("parcels").connect(contact, rig.route);
        List<Shape> shapes = List.of(Shape.LARGE, Shape.blocks(256 * MIB), Shape.SMALL, Shape.blocks(8 * MIB));

        sender.submit(shapes).end().awaitHandled().finish();

        receiver.expect(shapes).finish();
        card.assertCarried(256L * MIB);
        assertThat(sender.process().err()).contains("cannot register 256 MiB", "locked-memory limit is 64 MiB");
    }

    @Test
    void aReceiverThatCannotRegisterItsTargetStillReads() {
        Remote receiver = limitedTo(64 * MIB).subscribe("parcels");
        ConnectionManager sender = rig.manager(APART);
        var parcels = sender.publish("parcels", Parcel.class);
        rig.route.assertRan(parcels.connect(receiver.listen(rig.address(rig.route))));
        Shape shape = Shape.blocks(40 * MIB);

        parcels.awaitHandled(Parcel.submit(sender, parcels, shape), PATIENCE);
        parcels.end();

        receiver.expect(List.of(shape)).finish();
        card.assertRead(40L * MIB);
    }

    private Remote limitedTo(int bytes) {
        return rig.remote(APART, "prlimit", "--memlock=" + bytes);
    }
}
