package io.tidegate.examples.evpath;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.EvpathListener;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import java.time.Duration;

/** Takes the time steps of {@code simulation.c}, and publishes every fifth. */
public final class Relay {
    /** The fields of the C struct that matter here, by their C names. */
    @SuppressWarnings("ArrayRecordComponent") // steps are never compared
    record Step(int number, double time, double[] celsius) {}

    private Relay() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open();
                var graph = new Graph()) {
            var steps = cm.publish("steps", Step.class);
            cm.listen(AttrList.parse("contact-file=run/steps.contact"));
            steps.awaitSubscribers(1, Duration.ofMinutes(1));

            Entry<Step> fromC = graph.entry("simulation");
            fromC.to(graph.filter("every fifth", (Step step) -> step.number() % 5 == 0))
                    .to(graph.bridge("steps", steps));
            graph.start();

            try (var listener = EvpathListener.builder()
                    .on(Step.class, fromC::submit)
                    .listen(AttrList.parse("contact-file=run/evpath.contact"))) {
                listener.awaitEnd(1);
            }
            fromC.end();
            graph.awaitEnd();
        }
    }
}
