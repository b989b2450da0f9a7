package io.tidegate.tests.rules;

import io.tidegate.tests.support.Route;

class SocketRulesTest extends Rules {
    SocketRulesTest() {
        super(Route.SOCKET_TCP);
    }
}
