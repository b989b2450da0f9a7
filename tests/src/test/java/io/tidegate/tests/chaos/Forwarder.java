package io.tidegate.tests.chaos;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.stone.Graph;
import java.time.Duration;

/** Relays one stream through a graph, back to the process that published it. It waits on a thread of its own. */
final class Forwarder implements Node.Role {
    private static final Duration LONGER_THAN_A_RUN = Duration.ofDays(1);

    private final Graph graph = new Graph();
    private final Publication<Sample> publication;
    private final Contact dialled;

    Forwarder(ConnectionManager manager, Plan.Detour detour, Contact dialled) {
        this.dialled = dialled;
        // The bridge waits for the very peer whose event it holds, which by default it would not do for long.
        publication = manager.publish(detour.intake().name(), Sample.class, AttrList.parse("submit-timeout=10min"));
        SubscriptionBuilder<Sample> source =
                manager.subscribe(detour.stream(), Sample.class, AttrList.parse(detour.terms()));
        graph.source("in", dialled == null ? source : source.from(dialled))
                .to(graph.filter("all", (Sample sample) -> true))
                .to(graph.bridge("out", publication));
    }

    /** No fault lasts until {@code redial-timeout}, so the graph has no reason to fail. */
    @Override
    public void run() {
        if (dialled != null) {
            publication.connect(dialled);
        }
        publication.awaitSubscribers(1, LONGER_THAN_A_RUN);
        graph.start();
        graph.awaitEnd(LONGER_THAN_A_RUN);
    }

    @Override
    public void close() {
        graph.close();
    }
}
