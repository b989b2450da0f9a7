package io.tidegate.tests.conformance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrException;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Tag("long")
@Timeout(120)
class SocketTlsConformanceTest extends Conformance {
    SocketTlsConformanceTest() {
        super(Route.SOCKET_TLS);
    }

    @Test
    void preferringFabricStillYieldsSocketsAndRequiringItIsAnError() {
        Rig.Pair pair = rig.pair("transport=fabric|socket", "transport=fabric|socket");
        rig.route.assertRan(pair.sender().connect(pair.contact()));

        for (String fabric : List.of("transport=fabric", "fabric.provider=local")) {
            assertThatThrownBy(() -> rig.manager(fabric))
                    .isInstanceOf(AttrException.class)
                    .hasMessageContaining("fabric traffic is not encrypted");
        }
    }
}
