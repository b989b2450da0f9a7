package io.tidegate.tests.conformance;

class SocketTcpConformanceTest extends Conformance {
    SocketTcpConformanceTest() {
        super(Route.SOCKET_TCP);
    }
}
