package io.tidegate.tests.failures;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What processes cost themselves and each other, on every transport. */
@Tag("long")
@Timeout(180)
class MemoryAndIdlenessTest {
    abstract static class Checks implements MemoryChecks, IdleChecks, NeighbourChecks {
        @RegisterExtension
        final Rig rig;

        Checks(Route route) {
            rig = new Rig(route);
        }
    }

    @Nested
    class Socket extends Checks {
        Socket() {
            super(Route.SOCKET_TCP);
        }
    }

    @Nested
    class Local extends Checks {
        Local() {
            super(Route.FABRIC_LOCAL);
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricTcp extends Checks {
        FabricTcp() {
            super(Route.FABRIC_TCP);
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricShm extends Checks {
        FabricShm() {
            super(Route.FABRIC_SHM);
        }
    }
}
