package io.tidegate.examples.stencil;

import io.tidegate.ConnectionManager;
import io.tidegate.arrays.ArrayWriter;
import io.tidegate.arrays.ElementType;
import io.tidegate.arrays.Variable;
import io.tidegate.attr.AttrList;
import java.time.Duration;

/** One rank of the simulation, as started by a workflow, mpirun or srun. Arguments: readers to wait for, side, steps, and how often to stage. */
public final class Rank {
    private static final Duration LONGEST_HOLD = Duration.ofMillis(200);

    private Rank() {}

    @SuppressWarnings("try") // A hold and its limit work by being open, so the body has no use for them.
    public static void main(String[] args) {
        int readers = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        int side = args.length > 1 ? Integer.parseInt(args[1]) : 256;
        int steps = args.length > 2 ? Integer.parseInt(args[2]) : 100;
        int every = args.length > 3 ? Integer.parseInt(args[3]) : 5;
        Place place = Place.fromEnvironment();
        var slab = new Slab(place, side);
        Variable heat = Variable.of("heat", ElementType.DOUBLE, side, side, side)
                .withDimensions("z", "y", "x")
                .withAttributes(AttrList.parse("units=K"));

        try (var cm = ConnectionManager.open();
                var out = ArrayWriter.open(cm, "run", place.rank(), place.size())) {
            var halos = new Halos(cm, place, slab);
            out.awaitReaders(readers, Duration.ofMinutes(1));
            for (int number = 1; number <= steps; number++) {
                // A neighbour may be late because its readers wait for this rank's cells, so the hold has a limit.
                try (var hold = cm.holdPulls();
                        var limit = cm.after(LONGEST_HOLD, hold::close)) {
                    halos.exchange();
                }
                slab.relax();
                if (number % every == 0) {
                    try (var step = out.beginStep(number)) {
                        step.put(heat, slab.box(), slab.cells); // Pulled while later steps run.
                    }
                }
            }
            halos.end();
            out.end();
        }
        System.out.println("rank " + place.rank() + " of " + place.size() + ": every step is staged");
    }
}
