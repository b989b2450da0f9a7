package io.tidegate.tests.conformance;

import io.tidegate.tests.support.Route;
import org.junit.jupiter.api.Tag;

/** Long, as only the last tier of the compiler makes AES fast. */
@Tag("long")
class UdpConformanceTest extends Conformance {
    UdpConformanceTest() {
        super(Route.UDP);
    }
}
