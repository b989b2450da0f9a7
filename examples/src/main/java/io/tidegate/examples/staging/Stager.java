package io.tidegate.examples.staging;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Path;

/** Writes the steps of N simulations to files, pulling only in the first 300 ms of each second. Argument: N. */
public final class Stager {
    private Stager() {}

    public static void main(String[] args) {
        int ranks = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        try (var cm = ConnectionManager.open(AttrList.parse("pull.period=1s, pull.windows=0ms..300ms"))) {
            var steps = cm.subscribe("steps", Step.class).onEvent(Stager::save);
            cm.listen(AttrList.parse("contact-file=run/stager.contact"));
            steps.awaitEnd(ranks);
        }
    }

    private static void save(Step step) throws IOException {
        Path file = Path.of("run", "rank" + step.rank() + "-step" + step.number() + ".bin");
        step.cells().writeTo(file);
        System.out.println("wrote " + file);
    }
}
