package io.tidegate.benchmarks.speed;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Runs the heats of some rows round after round, and those that are too close to call for longer. For one thread. */
final class Rounds {
    /** Runs one heat. */
    @FunctionalInterface
    interface Runner {
        Heat.Outcome run(List<Entrant> entrants) throws IOException, InterruptedException;
    }

    private final Map<Entrant, List<Heat.Outcome>> outcomes = new HashMap<>();

    private Rounds() {}

    static List<Result> run(List<Row> rows, int fewest, int most, Runner runner, Consumer<String> progress)
            throws IOException, InterruptedException {
        var rounds = new Rounds();
        for (int round = 1; round <= most; round++) {
            for (List<Entrant> heat : heats(rows)) {
                List<Result> sofar = rows.stream()
                        .filter(row -> heat.contains(row.ours()))
                        .map(rounds::resultOf)
                        .toList();
                if (round == 1 || sofar.stream().anyMatch(round <= fewest ? Result::isMeasured : Result::isOpen)) {
                    progress.accept("round " + round + ": " + rounds.runOne(heat, runner));
                }
            }
        }
        return rows.stream().map(rounds::resultOf).toList();
    }

    /** Entrants share a heat if rows join them, directly or not. */
    private static List<List<Entrant>> heats(List<Row> rows) {
        List<List<Entrant>> heats = new ArrayList<>();
        for (Row row : rows) {
            Set<Entrant> joined = new LinkedHashSet<>();
            for (List<Entrant> heat : List.copyOf(heats)) {
                if (!Collections.disjoint(heat, row.entrants())) {
                    joined.addAll(heat);
                    heats.remove(heat);
                }
            }
            joined.addAll(row.entrants());
            heats.add(List.copyOf(joined));
        }
        return heats;
    }

    private String runOne(List<Entrant> heat, Runner runner) throws IOException, InterruptedException {
        Heat.Outcome outcome = runner.run(heat);
        var text =
                new StringBuilder("steal " + Table.number(outcome.conditions().steal()) + "%, bounce "
                        + Table.number(outcome.conditions().bounce()) + " ns");
        for (Entrant entrant : heat) {
            outcomes.computeIfAbsent(entrant, unused -> new ArrayList<>()).add(outcome);
            Map<String, Double> found = outcome.figures().get(entrant);
            text.append("\n  " + entrant + ": ")
                    .append(
                            found == null
                                    ? "failed: " + outcome.failures().get(entrant)
                                    : found.entrySet().stream()
                                            .map(figure -> figure.getKey() + "=" + Table.number(figure.getValue()))
                                            .collect(joining(" ")));
        }
        return text.toString();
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
                row.target(),
                outcomesOf(row.ours()).stream().map(Heat.Outcome::conditions).toList());
    }

    /** One failure spoils every round, as the rounds that happened to pass are no fair sample. */
    private Series seriesOf(Entrant entrant, Row row) {
        String name = row.figure().name();
        List<Double> values = new ArrayList<>();
        for (Heat.Outcome outcome : outcomesOf(entrant)) {
            Map<String, Double> round = outcome.figures().get(entrant);
            if (round == null) {
                return new Series(entrant.label(), List.of(), outcome.failures().get(entrant));
            }
            Double value = round.get(name);
            if (value == null || !Double.isFinite(value) || (row.peer() != null && value <= 0)) {
                return new Series(entrant.label(), List.of(), "it gave no usable " + name + " in " + round);
            }
            values.add(value);
        }
        return new Series(entrant.label(), values, values.isEmpty() ? "it has not run" : null);
    }

    private List<Heat.Outcome> outcomesOf(Entrant entrant) {
        return outcomes.getOrDefault(entrant, List.of());
    }
}
