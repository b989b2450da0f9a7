package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Route;

@NeedsLibfabric
class FabricTcpConformanceTest extends Conformance {
    FabricTcpConformanceTest() {
        super(Route.FABRIC_TCP);
    }
}
