package io.tidegate.tests.conformance;

import org.junit.jupiter.api.extension.RegisterExtension;

/** The whole suite, on one route. */
abstract class Conformance
        implements SizeChecks, TopologyChecks, DeliveryChecks, EndingChecks, RefusalChecks, WindowChecks {
    @RegisterExtension
    final Rig rig;

    Conformance(Route route) {
        rig = new Rig(route);
    }
}
