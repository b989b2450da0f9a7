package io.tidegate.tests.conformance;

class FabricLocalConformanceTest extends Conformance {
    FabricLocalConformanceTest() {
        super(Route.FABRIC_LOCAL);
    }
}
