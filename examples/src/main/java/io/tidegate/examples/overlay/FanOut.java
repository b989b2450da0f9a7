package io.tidegate.examples.overlay;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Split;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints every summary, and raises an alarm for the hot ones. It draws its graph in {@code run/fan-out.dot}. */
public final class FanOut {
    private FanOut() {}

    public static void main(String[] args) throws IOException {
        try (var cm = ConnectionManager.open();
                var graph = new Graph()) {
            var summaries = cm.subscribe("summaries", Summary.class).from(Contact.parse("run/aggregate.contact"));
            Split<Summary> split = graph.source("summaries", summaries).to(graph.split("fan out"));
            split.branch("log").to(graph.terminal("print", summary -> System.out.println(summary)));
            split.branch("alarm")
                    .to(graph.filter("hot", summary -> summary.mean() > 80))
                    .to(graph.transform("word", summary -> "too hot: " + Math.round(summary.mean())))
                    .to(graph.terminal("alert", text -> System.out.println(text)));

            graph.start();
            graph.awaitEnd();
            Files.writeString(Path.of("run/fan-out.dot"), graph.toDot());
        }
    }
}
