package io.tidegate.examples.pubsub;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import java.time.Instant;

/** Waits for a subscriber, and sends it five readings. */
public final class Publisher {
    record Reading(String sensor, Instant at, double value) {}

    private Publisher() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            var readings = cm.publish("readings", Reading.class);
            cm.listen(AttrList.parse("contact-file=run/readings.contact"));
            readings.awaitSubscribers(1, Duration.ofMinutes(1));
            for (int i = 0; i < 5; i++) {
                readings.submit(new Reading("t1", Instant.now(), 20 + i / 2.0));
            }
            readings.end(); // Without this, the subscriber is told that the publisher left early.
        }
    }
}
