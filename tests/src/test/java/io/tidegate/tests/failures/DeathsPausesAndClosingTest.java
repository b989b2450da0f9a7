package io.tidegate.tests.failures;

import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Deaths, pauses and closing, on every route. */
@Tag("long")
@Timeout(value = 2, unit = TimeUnit.MINUTES)
class DeathsPausesAndClosingTest {
    abstract static class OnRoute implements DeathChecks {
        @RegisterExtension
        final Rig rig;

        OnRoute(Route route) {
            rig = new Rig(route);
        }
    }

    @Nested
    class SocketTcp extends OnRoute implements PauseChecks, ClosingChecks {
        SocketTcp() {
            super(Route.SOCKET_TCP);
        }
    }

    /** Only its file, and how its peer's death shows, set it apart from TCP. */
    @Nested
    class SocketUnix extends OnRoute {
        SocketUnix() {
            super(Route.SOCKET_UNIX);
        }
    }

    @Nested
    class SocketTls extends OnRoute implements ClosingChecks {
        SocketTls() {
            super(Route.SOCKET_TLS);
        }
    }

    @Nested
    class FabricLocal extends OnRoute implements PauseChecks, ClosingChecks {
        FabricLocal() {
            super(Route.FABRIC_LOCAL);
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricTcp extends OnRoute implements PauseChecks, ClosingChecks {
        FabricTcp() {
            super(Route.FABRIC_TCP);
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricShm extends OnRoute implements PauseChecks, ClosingChecks {
        FabricShm() {
            super(Route.FABRIC_SHM);
        }
    }
}
