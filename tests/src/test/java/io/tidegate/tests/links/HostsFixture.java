package io.tidegate.tests.links;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Hosts;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Managers on two test hosts. Publishers are on the left. */
@Tag("long")
@Timeout(180)
abstract class HostsFixture {
    final Rig rig = new Rig(Route.UDP);
    Hosts hosts;

    @BeforeEach
    void open() throws IOException {
        rig.open();
        hosts = new Hosts();
    }

    @AfterEach
    void close() {
        try (Hosts last = hosts) {
            rig.close();
        }
    }

    Remote publisher(String settings) {
        return rig.remote(AttrList.parse(settings), hosts.left.entry()).publish("parcels");
    }

    Remote subscriber(String settings, Contact publisher) {
        Remote subscriber =
                rig.remote(AttrList.parse(settings), hosts.right.entry()).subscribe("parcels", publisher);
        subscriber.finish();
        return subscriber;
    }

    static Contact listen(Remote publisher) {
        return publisher.listen(AttrList.parse("address=10.1.0.1:0"));
    }

    /** Ends the stream, and asserts that each subscriber got exactly these events. */
    static void assertDelivered(Remote publisher, List<Remote> subscribers, List<Shape> shapes) {
        publisher.end().awaitHandled().finish();
        subscribers.forEach(subscriber -> subscriber.expect(shapes).finish());
    }
}
