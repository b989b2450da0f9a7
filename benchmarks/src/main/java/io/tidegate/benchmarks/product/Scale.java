package io.tidegate.benchmarks.product;

import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Trial;
import java.util.Map;

/**
 * What a tick costs as subscribers, producers or streams multiply, with default settings. Its modes are those of
 * {@link Layout}. {@link Meter#RATE} counts every delivery, so a tick that reaches eight subscribers counts eight times.
 */
public final class Scale implements Contender {
    /** Nanoseconds of CPU, in both processes together, for each delivery. */
    public static final String COST = "cost";

    /** How often each event is encoded. Only fan-out has this figure. */
    public static final String ENCODINGS = "encodings";

    @Override
    public void serve(Trial trial) throws Exception {
        try (var managers = new Managers()) {
            Consumers.serve(trial, Layout.of(trial.mode()), managers);
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (var managers = new Managers()) {
            return Producers.drive(trial, Layout.of(trial.mode()), managers);
        }
    }
}
