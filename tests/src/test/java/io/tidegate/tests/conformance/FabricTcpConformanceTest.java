package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;

@NeedsLibfabric
class FabricTcpConformanceTest extends Conformance {
    FabricTcpConformanceTest() {
        super(Route.FABRIC_TCP);
    }
}
