package io.tidegate.tests.rules;

import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

/** With the sockets' run, it would take too much of the ordinary suite. */
@Tag("long")
class LocalRulesTest extends Rules {
    LocalRulesTest() {
        super(Route.FABRIC_LOCAL);
    }
}
