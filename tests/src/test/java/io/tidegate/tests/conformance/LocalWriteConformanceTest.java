package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

@Tag("long")
class LocalWriteConformanceTest extends Conformance {
    LocalWriteConformanceTest() {
        super(Route.LOCAL_WRITE);
    }
}
