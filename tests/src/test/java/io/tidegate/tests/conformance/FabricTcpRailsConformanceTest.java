package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

@NeedsLibfabric
@Tag("long")
class FabricTcpRailsConformanceTest extends Conformance {
    FabricTcpRailsConformanceTest() {
        super(Route.FABRIC_TCP_RAILS);
    }
}
