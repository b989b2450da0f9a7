package io.tidegate.tests.streams;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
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
}
