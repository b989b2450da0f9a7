package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Script;
import io.tidegate.benchmarks.trial.Trial;
import java.util.Map;

/** Blocks from Java to a subscriber in Python, which gets each as a new array. */
public final class ToPython implements Contender {
    @Override
    public void serve(Trial trial) throws Exception {
        try (var subscriber = new Script(trial, "receive.py", Map.of(), "tidegate", trial.bytes())) {
            subscriber.finish();
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (var cm = ConnectionManager.open()) {
            return Blocks.drive(cm, Contact.parse(Rendezvous.await(trial, "address")), trial);
        }
    }
}
