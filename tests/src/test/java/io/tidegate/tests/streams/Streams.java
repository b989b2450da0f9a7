package io.tidegate.tests.streams;

import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every topic, on one route. */
abstract class Streams
        implements FilterChecks,
                OverflowChecks,
                RoomChecks,
                SubmitterChecks,
                BatchChecks,
                RetainChecks,
                RedialChecks,
                GroupChecks,
                DiscoveryChecks,
                ScaleChecks,
                FloodChecks {
    @RegisterExtension
    final Rig rig;

    Streams(Route route) {
        rig = new Rig(route);
    }
}
