package io.tidegate.examples.staging;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import java.time.Duration;
import java.util.Arrays;

/** Computes three steps of 8 MiB, and hands each to the stager without waiting for it. Argument: the rank. */
public final class Simulation {
    private Simulation() {}

    public static void main(String[] args) {
        int rank = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        double[] grid = new double[1024 * 1024];
        try (var cm = ConnectionManager.open()) {
            var steps = cm.publish("steps", Step.class);
            steps.connect(Contact.parse("run/stager.contact"));
            long last = 0;
            for (int number = 1; number <= 3; number++) {
                Arrays.fill(grid, 100 * rank + number); // The real computation goes here.
                try (Block cells = cm.allocate((long) Double.BYTES * grid.length)) {
                    cells.put(0, grid);
                    last = steps.submit(new Step(rank, number, cells)); // Returns at once, window or not.
                }
            }
            steps.end();
            steps.awaitHandled(last, Duration.ofMinutes(1));
            System.out.println("rank " + rank + ": the stager has written every step");
        }
    }
}
