package io.tidegate.examples.overlay;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Inlet;
import io.tidegate.stone.MultiInput;
import java.time.Duration;

/** Publishes the mean of every 100 valid readings, and of those that are left at the end. */
public final class Aggregate {
    private static final int BATCH = 100;

    private Aggregate() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open();
                var graph = new Graph()) {
            MultiInput<Summary> mean = graph.multiInput("mean");
            Inlet<Reading> readings = mean.inlet("readings", BATCH);
            mean.onChange(() -> {
                if (readings.size() == BATCH || (readings.hasEnded() && readings.size() > 0)) {
                    mean.emit(summarise(readings));
                }
            });

            var valid = cm.subscribe("valid", Reading.class).from(Contact.parse("run/filter.contact"));
            var summaries = cm.publish("summaries", Summary.class);
            graph.source("valid", valid).to(readings);
            mean.to(graph.bridge("summaries", summaries));

            cm.listen(AttrList.parse("contact-file=run/aggregate.contact"));
            summaries.awaitSubscribers(1, Duration.ofMinutes(1));
            graph.start();
            graph.awaitEnd();
        }
    }

    private static Summary summarise(Inlet<Reading> readings) {
        int count = readings.size();
        double sum = 0;
        while (readings.size() > 0) {
            sum += readings.take().celsius();
        }
        return new Summary(count, sum / count);
    }
}
