package io.tidegate.tests.streams;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SocketStreamsTest extends Streams {
    SocketStreamsTest() {
        super(Route.SOCKET_TCP);
    }

    @Test
    void aLossySubscriberIsToldOfAStreamWhoseWholeChannelWasLostInABreak() {
        ConnectionManager publisher = rig.manager("close-timeout=20ms");
        Relay line = rig.relay(rig.listen(publisher));
        Subscription<String> viewer = rig.manager("overflow=latest")
                .subscribe("brief", String.class)
                .from(line.contact())
                .open();

        line.swallow();
        try (Publication<String> brief = publisher.publish("brief", String.class)) {
            brief.end();
        }
        line.cut();

        assertThatThrownBy(() -> viewer.next(Rig.PATIENCE)).hasMessageContaining("came and went");
    }

    @Test
    void aMemberThatRanAheadDropsItsBacklogWhenItLosesItsPublisher() {
        ConnectionManager publisher = rig.manager("redial-timeout=0s");
        Publication<String> jobs = publisher.publish("jobs", String.class);
        Relay line = rig.relay(rig.listen(publisher));
        ConnectionManager worker = rig.manager("redial-timeout=0s");
        Subscription<String> member = worker.subscribe("jobs", String.class)
                .from(line.contact())
                .group("workers")
                .open();
        jobs.submitAll(Collections.nCopies(2000, "job"));
        IntStream.range(0, 100).forEach(i -> member.next(Rig.PATIENCE));
        Rig.patiently().until(() -> worker.statistics().subscriptions().get(0).received() == 2000);

        line.cut();
        Rig.patiently()
                .until(() -> worker.connections().isEmpty()
                        && publisher.connections().isEmpty());
        Rig.patiently().until(() -> worker.statistics().subscriptions().get(0).received() < 2000);

        assertThatThrownBy(() -> IntStream.range(0, 17).forEach(i -> member.next(Rig.PATIENCE)))
                .isInstanceOf(PeerLostException.class);
        assertThatThrownBy(jobs::close).isInstanceOf(PeerLostException.class);
    }
}
