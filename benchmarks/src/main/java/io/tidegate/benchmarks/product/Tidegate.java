package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.Map;

/** Typed records between two managers. Its modes are those of {@link Setup}, and the far end listens. */
public final class Tidegate implements Contender {
    private static final String CONTACT = "contact";

    @Override
    public void serve(Trial trial) throws Exception {
        Setup setup = Setup.of(trial);
        try (ConnectionManager cm = setup.open(setup.spins())) {
            Rendezvous.tell(trial, CONTACT, cm.listen().toString());
            switch (trial.work()) {
                case ROUND_TRIP -> RoundTrips.serve(cm, trial, setup);
                case STREAM -> Ticks.serve(cm, trial, setup);
                case BULK -> Blocks.serve(cm, trial);
            }
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        Setup setup = Setup.of(trial);
        // A one-way sender needs its core for submitting, so its loop does not spin.
        try (ConnectionManager cm = setup.open(setup.spins() && trial.work() == Work.ROUND_TRIP)) {
            Contact far = Contact.parse(Rendezvous.await(trial, CONTACT));
            return switch (trial.work()) {
                case ROUND_TRIP -> RoundTrips.drive(cm, far, trial, setup);
                case STREAM -> Ticks.drive(cm, far, trial, setup);
                case BULK -> Blocks.drive(cm, far, trial);
            };
        }
    }
}
