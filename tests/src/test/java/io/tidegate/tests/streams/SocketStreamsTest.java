package io.tidegate.tests.streams;

import io.tidegate.tests.support.Route;

class SocketStreamsTest extends Streams {
    SocketStreamsTest() {
        super(Route.SOCKET_TCP);
    }
}
