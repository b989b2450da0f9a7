package io.tidegate.tests.logs;

import io.tidegate.tests.support.Route;

class LocalStoredStreamsTest extends StoredStreams {
    LocalStoredStreamsTest() {
        super(Route.FABRIC_LOCAL);
    }
}
