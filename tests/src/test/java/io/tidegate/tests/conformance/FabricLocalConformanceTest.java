package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;

class FabricLocalConformanceTest extends Conformance {
    FabricLocalConformanceTest() {
        super(Route.FABRIC_LOCAL);
    }
}
