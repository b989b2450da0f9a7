package io.tidegate.tests.failures;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.tests.support.Rig;

/** Two releases of one event type, with no version number. */
final class Versions {
    record Old(String sensor, int count, float value, String removed) {}

    record New(double value, String added, long count, String sensor) {}

    private Versions() {}

    /** The old program: it sends one reading, and returns the one that it gets back. */
    static Old echo(ConnectionManager manager, Contact peer) {
        try (var replies = manager.subscribe("replies", Old.class).from(peer).open();
                var readings = manager.publish("readings", Old.class)) {
            readings.connect(peer);
            readings.submit(new Old("t1", -7, 1.5f, "old"));
            return replies.next(Rig.PATIENCE);
        }
    }
}
