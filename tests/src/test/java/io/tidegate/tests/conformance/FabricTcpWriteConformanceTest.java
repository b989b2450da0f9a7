package io.tidegate.tests.conformance;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

@NeedsLibfabric
@Tag("long")
class FabricTcpWriteConformanceTest extends Conformance {
    FabricTcpWriteConformanceTest() {
        super(Route.FABRIC_TCP_WRITE);
    }
}
