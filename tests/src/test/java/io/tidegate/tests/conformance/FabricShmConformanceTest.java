package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;

@NeedsLibfabric
class FabricShmConformanceTest extends Conformance {
    FabricShmConformanceTest() {
        super(Route.FABRIC_SHM);
    }
}
