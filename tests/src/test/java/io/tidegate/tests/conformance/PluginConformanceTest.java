package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;

class PluginConformanceTest extends Conformance {
    PluginConformanceTest() {
        super(Route.PLUGIN);
    }
}
