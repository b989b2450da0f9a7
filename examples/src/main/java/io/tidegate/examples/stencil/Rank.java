package io.tidegate.examples.stencil;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import java.time.Duration;

/** One rank of the simulation, as started by mpirun or srun. */
public final class Rank {
    private static final int STEPS = 100;
    private static final int STAGE_EVERY = 20;

    private Rank() {}

    @SuppressWarnings("try") // A hold works by being open, so the body has no use for it.
    public static void main(String[] args) {
        Place place = Place.fromEnvironment();
        var strip = new Strip(place.rank());
        try (var cm = ConnectionManager.open()) {
            var fields = cm.publish("fields", Field.class);
            fields.connect(Contact.parse("run/stager.contact"));
            var halos = new Halos(cm, place);
            long last = 0;
            for (int step = 1; step <= STEPS; step++) {
                try (var hold = cm.holdPulls()) {
                    halos.exchange(strip);
                }
                strip.relax();
                if (step % STAGE_EVERY == 0) {
                    try (Block cells = cm.allocate(Strip.BYTES)) {
                        strip.copyTo(cells);
                        last = fields.submit(new Field(place.rank(), step, cells)); // Pulled while later steps run.
                    }
                }
            }
            halos.end();
            fields.end();
            fields.awaitHandled(last, Duration.ofMinutes(1));
            System.out.println("rank " + place.rank() + " of " + place.size() + ": every field is staged");
        }
    }
}
