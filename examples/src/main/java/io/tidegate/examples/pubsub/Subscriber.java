package io.tidegate.examples.pubsub;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;

/** Prints readings until their stream ends. */
public final class Subscriber {
    /** Fields are matched by name, so a subscriber declares only those it wants, and shares no class. */
    record Temperature(String sensor, double value) {}

    private Subscriber() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            cm.subscribe("readings", Temperature.class)
                    .from(Contact.parse("run/readings.contact"))
                    .onEvent(reading -> System.out.println(reading))
                    .awaitEnd();
        }
    }
}
