package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Route;

@NeedsLibfabric
class FabricShmConformanceTest extends Conformance {
    FabricShmConformanceTest() {
        super(Route.FABRIC_SHM);
    }
}
