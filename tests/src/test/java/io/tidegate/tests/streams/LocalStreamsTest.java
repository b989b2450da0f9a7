package io.tidegate.tests.streams;

import io.tidegate.tests.support.Route;

class LocalStreamsTest extends Streams {
    LocalStreamsTest() {
        super(Route.FABRIC_LOCAL);
    }
}
