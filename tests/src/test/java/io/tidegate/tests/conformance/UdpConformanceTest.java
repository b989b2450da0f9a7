package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;

class UdpConformanceTest extends Conformance {
    UdpConformanceTest() {
        super(Route.UDP);
    }
}
