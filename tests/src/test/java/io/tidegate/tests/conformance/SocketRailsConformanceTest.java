package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

@Tag("long")
class SocketRailsConformanceTest extends Conformance {
    SocketRailsConformanceTest() {
        super(Route.SOCKET_RAILS);
    }
}
