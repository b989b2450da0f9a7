package io.tidegate.examples.telemetry;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;

/** Prints the readings above 90 degrees. The service applies the filter, so the others are never sent here. */
public final class Alarm {
    private Alarm() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            cm.subscribe("readings", Reading.class)
                    .from(Contact.parse("run/service.contact"))
                    .where("celsius > 90")
                    .onEvent((reading, info) -> {
                        Gaps.show(info);
                        System.out.println(reading);
                    })
                    .awaitEnd();
        }
    }
}
