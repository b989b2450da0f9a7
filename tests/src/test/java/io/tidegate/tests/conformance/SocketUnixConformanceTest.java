package io.tidegate.tests.conformance;

class SocketUnixConformanceTest extends Conformance {
    SocketUnixConformanceTest() {
        super(Route.SOCKET_UNIX);
    }
}
