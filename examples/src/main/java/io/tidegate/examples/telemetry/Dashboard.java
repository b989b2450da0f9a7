package io.tidegate.examples.telemetry;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import java.util.concurrent.TimeUnit;

/** Shows the latest reading ten times a second. However slow it is, no backlog builds up and nobody waits for it. */
public final class Dashboard {
    private Dashboard() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            cm.subscribe("readings", Reading.class, AttrList.parse("overflow=latest"))
                    .from(Contact.parse("run/service.contact"))
                    .onEvent((reading, info) -> {
                        Gaps.show(info);
                        System.out.println(reading);
                        TimeUnit.MILLISECONDS.sleep(100); // Stands for drawing the screen.
                    })
                    .awaitEnd();
        }
    }
}
