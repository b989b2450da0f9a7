package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.Map;
import java.util.Set;

/** A contender that refuses trials which it has no set-up for, and runs the others under a deadline. */
abstract class Peer implements Contender {
    /** The name under which the far end says where it is. */
    static final String ADDRESS = "address";

    private final Map<String, Set<Work>> workByMode;

    Peer(Map<String, Set<Work>> workByMode) {
        this.workByMode = workByMode;
    }

    abstract void far(Trial trial) throws Exception;

    abstract Map<String, Double> near(Trial trial) throws Exception;

    @Override
    public final void serve(Trial trial) throws Exception {
        requireKnown(trial);
        Watchdog.guard(trial, () -> {
            far(trial);
            return trial;
        });
    }

    @Override
    public final Map<String, Double> drive(Trial trial) throws Exception {
        requireKnown(trial);
        return Watchdog.guard(trial, () -> near(trial));
    }

    private void requireKnown(Trial trial) {
        if (!workByMode.getOrDefault(trial.mode(), Set.of()).contains(trial.work())) {
            throw new IllegalArgumentException(getClass().getSimpleName() + " has no " + trial.work() + " in mode "
                    + trial.mode() + "; it has " + workByMode);
        }
    }
}
