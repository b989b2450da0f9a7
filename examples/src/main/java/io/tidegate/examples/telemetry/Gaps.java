package io.tidegate.examples.telemetry;

import io.tidegate.EventInfo;

/** Shows what a subscriber did not get. */
final class Gaps {
    private Gaps() {}

    /** Prints what happened between the previous event and this one, if anything did. */
    static void show(EventInfo info) {
        if (info.restarted()) {
            System.out.println("the service restarted as " + info.publisher().name());
        }
        if (info.missed() > 0) {
            System.out.println("missed " + info.missed());
        }
    }
}
