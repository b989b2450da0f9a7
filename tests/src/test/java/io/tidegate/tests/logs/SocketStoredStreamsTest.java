package io.tidegate.tests.logs;

import io.tidegate.tests.support.Route;

class SocketStoredStreamsTest extends StoredStreams {
    SocketStoredStreamsTest() {
        super(Route.SOCKET_TCP);
    }
}
