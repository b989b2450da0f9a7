package io.tidegate.tests.conformance;

class PluginConformanceTest extends Conformance {
    PluginConformanceTest() {
        super(Route.PLUGIN);
    }
}
