package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The whole suite, on one route. */
abstract class Conformance
        implements SizeChecks,
                TopologyChecks,
                DeliveryChecks,
                EndingChecks,
                RefusalChecks,
                WindowChecks,
                PolicyChecks,
                OnDemandChecks {
    @RegisterExtension
    final Rig rig;

    Conformance(Route route) {
        rig = new Rig(route);
    }
}
