package io.tidegate.tests.rules;

import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.extension.RegisterExtension;

/** All the checks, for one route. */
abstract class Rules
        implements PlaceChecks,
                ReceiptChecks,
                RetryChecks,
                PollChecks,
                PatternChecks,
                RetentionChecks,
                GapChecks,
                DiallingChecks,
                HealthChecks,
                ThreadChecks,
                MemoryChecks,
                CostChecks {
    @RegisterExtension
    final Rig rig;

    Rules(Route route) {
        rig = new Rig(route);
    }
}
