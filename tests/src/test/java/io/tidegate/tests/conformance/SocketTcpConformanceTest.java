package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;

class SocketTcpConformanceTest extends Conformance {
    SocketTcpConformanceTest() {
        super(Route.SOCKET_TCP);
    }
}
