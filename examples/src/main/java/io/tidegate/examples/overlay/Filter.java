package io.tidegate.examples.overlay;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import java.time.Duration;

/** Takes 400 readings of a rising temperature, and publishes those that are valid. */
public final class Filter {
    private Filter() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open();
                var graph = new Graph()) {
            var valid = cm.publish("valid", Reading.class);
            Entry<Reading> sensor = graph.entry("sensor");
            sensor.to(graph.filter("is a number", reading -> !Double.isNaN(reading.celsius())))
                    .to(graph.bridge("valid", valid));

            cm.listen(AttrList.parse("contact-file=run/filter.contact"));
            valid.awaitSubscribers(1, Duration.ofMinutes(1));
            graph.start();
            for (int i = 0; i < 400; i++) {
                sensor.submit(new Reading(i % 8 == 7 ? Double.NaN : i / 4.0));
            }
            sensor.end(); // The end travels through all three processes.
            graph.awaitEnd();
        }
    }
}
