package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;

class SocketUnixConformanceTest extends Conformance {
    SocketUnixConformanceTest() {
        super(Route.SOCKET_UNIX);
    }
}
