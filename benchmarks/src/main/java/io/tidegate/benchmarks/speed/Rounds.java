package io.tidegate.benchmarks.speed;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Runs the entrants of some rows in turn, forwards and then backwards, so that drift favours none. For one thread. */
final class Rounds {
    /** Runs one trial. */
    @FunctionalInterface
    interface Runner {
        Map<String, Double> run(Entrant entrant) throws TrialFailure, InterruptedException;
    }

    private final Map<Entrant, List<Map<String, Double>>> figures = new HashMap<>();
    private final Map<Entrant, String> failures = new HashMap<>();

    private Rounds() {}

    static List<Result> run(List<Row> rows, int count, Runner runner, Consumer<String> progress)
            throws InterruptedException {
        var rounds = new Rounds();
        List<Entrant> order = new ArrayList<>(
                rows.stream().flatMap(row -> row.entrants().stream()).distinct().toList());
        for (int round = 1; round <= count; round++) {
            for (Entrant entrant : order) {
                if (!rounds.failures.containsKey(entrant)) {
                    progress.accept(round + "/" + count + " " + entrant + ": " + rounds.runOne(entrant, runner));
                }
            }
            Collections.reverse(order);
        }
        return rows.stream().map(rounds::resultOf).toList();
    }

    private String runOne(Entrant entrant, Runner runner) throws InterruptedException {
        try {
            Map<String, Double> found = runner.run(entrant);
            figures.computeIfAbsent(entrant, unused -> new ArrayList<>()).add(found);
            return found.entrySet().stream()
                    .map(figure -> figure.getKey() + "=" + Table.number(figure.getValue()))
                    .collect(joining(" "));
        } catch (TrialFailure e) {
            failures.put(entrant, String.valueOf(e.getMessage()));
            return "failed: " + e.getMessage();
        }
    }

    private Result resultOf(Row row) {
        Entrant peer = row.peer();
        return new Result(
                row.id(),
                row.work(),
                row.mode() + (row.ours().pinned() ? ", pinned" : ""),
                row.figure().unit(),
                seriesOf(row.ours(), row),
                peer == null ? null : seriesOf(peer, row),
                row.target());
    }

    /** One failure spoils every round, as the rounds that happened to pass are no fair sample. */
    private Series seriesOf(Entrant entrant, Row row) {
        if (failures.containsKey(entrant)) {
            return new Series(entrant.label(), List.of(), failures.get(entrant));
        }
        String name = row.figure().name();
        List<Double> values = new ArrayList<>();
        for (Map<String, Double> round : figures.getOrDefault(entrant, List.of())) {
            Double value = round.get(name);
            if (value == null || !Double.isFinite(value) || (row.peer() != null && value <= 0)) {
                return new Series(entrant.label(), List.of(), "it gave no usable " + name + " in " + round);
            }
            values.add(value);
        }
        return new Series(entrant.label(), values, null);
    }
}
