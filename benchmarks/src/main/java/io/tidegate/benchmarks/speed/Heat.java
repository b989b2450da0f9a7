package io.tidegate.benchmarks.speed;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One round of the entrants that are compared with one another. They warm up one by one, and then take turns. Only one
 * runs at any time. For one thread.
 */
final class Heat {
    /** Each entrant has either figures or a failure. */
    record Outcome(Map<Entrant, Map<String, Double>> figures, Map<Entrant, String> failures, Conditions conditions) {}

    private final Map<Entrant, Pair> running = new LinkedHashMap<>();
    private final Map<Entrant, Map<String, Double>> figures = new HashMap<>();
    private final Map<Entrant, String> failures = new HashMap<>();
    private final List<Double> bounces = new ArrayList<>();

    private Heat() {}

    /** No process outlives the call. */
    static Outcome run(List<Entrant> entrants) throws IOException, InterruptedException {
        var heat = new Heat();
        try {
            Machine.Ticks before = Machine.ticks();
            heat.warmUp(entrants);
            heat.takeTurns();
            var conditions = new Conditions(
                    Machine.ticks().stealSince(before), Spread.of(heat.bounces).median());
            return new Outcome(heat.figures, heat.failures, conditions);
        } finally {
            heat.running.values().forEach(Pair::close);
        }
    }

    /** The longest warm-up comes first, as Aeron does not outlive a stop of ten seconds. */
    private void warmUp(List<Entrant> entrants) throws IOException, InterruptedException {
        List<Entrant> order = new ArrayList<>(entrants);
        order.sort(Comparator.comparing(Entrant::warmUp, Comparator.<Duration>reverseOrder()));
        for (Entrant entrant : order) {
            running.put(entrant, new Pair(entrant));
            giveTurn(entrant);
        }
    }

    private void takeTurns() throws InterruptedException {
        do {
            bounces.add(CacheBounce.measure());
            for (Entrant entrant : List.copyOf(running.keySet())) {
                giveTurn(entrant);
            }
        } while (!running.isEmpty());
    }

    private void giveTurn(Entrant entrant) throws InterruptedException {
        Pair pair = Objects.requireNonNull(running.get(entrant));
        try {
            // Later than the trial's own deadlines, whose messages say more.
            if (pair.runTurn(entrant.longest().plusSeconds(10))) {
                return;
            }
            figures.put(entrant, pair.figures());
        } catch (TrialFailure | IOException e) {
            failures.put(entrant, String.valueOf(e.getMessage()));
        }
        running.remove(entrant);
        pair.close();
    }
}
