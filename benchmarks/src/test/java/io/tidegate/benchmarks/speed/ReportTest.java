package io.tidegate.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.benchmarks.speed.Result.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final Entrant OURS = Entrant.stream("x.Ours", "a");
    private static final Entrant PEER = Entrant.stream("x.Peer", "b");
    private static final Conditions QUIET = new Conditions(0.5, 120);

    @Test
    void rowsShareTheirHeatAndPairTheirRatios() throws Exception {
        var results = run(List.of(row(0.5), row(5)), 0.5, 4, 3);

        assertThat(results.get(0).ratio()).isEqualTo(new Spread(3, 0.5, 4));
        assertThat(results.get(0).conditions()).containsExactly(QUIET, QUIET, QUIET);
        assertThat(results).extracting(Result::verdict).containsExactly(Verdict.MET, Verdict.MISSED);
    }

    @Test
    void aCloseRowRunsUntilOneSideLeadsByThree() throws Exception {
        Result result = run(List.of(row(1)), 2, 0.5, 2, 2, 2).get(0);

        assertThat(result.ours().rounds()).hasSize(5);
        assertThat(result.verdict()).isEqualTo(Verdict.MET);
    }

    @Test
    void aRowThatNeverSettlesIsLevel() throws Exception {
        var report = new Report(List.of("m"), run(List.of(row(1)), 2, 0.5, 2, 0.5, 2, 0.5, 2));

        assertThat(Table.markdown(report))
                .contains("| level |", "0 met, 1 level, 0 missed", "Steal time: 0.5%. Cache-line bounce: 120 ns.");
    }

    @Test
    void aFailureInALaterRoundLeavesNoFigure() throws Exception {
        var outcomes = List.of(
                        outcome(1),
                        new Heat.Outcome(Map.of(OURS, Map.of("rate", 1.0)), Map.of(PEER, "no library"), QUIET))
                .iterator();

        var report = new Report(List.of("m"), Rounds.run(List.of(row(1)), 3, 3, heat -> outcomes.next(), line -> {}));

        assertThat(Table.markdown(report)).contains("| Peer b | - | - | ≥ 1× | failed |", "Peer b failed: no library");
        assertThat(RatioChart.draw(report)).contains("not measured");
    }

    @Test
    void aLaterFileReplacesARow(@TempDir Path folder) throws Exception {
        List<Path> files = new ArrayList<>();
        Report last = null;
        for (double rate : new double[] {1, 2}) {
            last = new Report(List.of("m"), run(List.of(row(1)), rate, rate, rate));
            files.add(Files.writeString(folder.resolve(rate + ".json"), last.toJson()));
        }

        assertThat(Report.read(files)).isEqualTo(last);
    }

    /** Runs 3 to 7 rounds with these ratios, and fails if it wants more of them. */
    private static List<Result> run(List<Row> rows, double... ratios) throws Exception {
        var left = DoubleStream.of(ratios).iterator();
        Rounds.Runner runner = heat -> {
            assertThat(heat).containsExactly(OURS, PEER);
            return outcome(left.nextDouble());
        };
        return Rounds.run(rows, 3, 7, runner, line -> {});
    }

    private static Heat.Outcome outcome(double ratio) {
        return new Heat.Outcome(Map.of(OURS, Map.of("rate", 2 * ratio), PEER, Map.of("rate", 2.0)), Map.of(), QUIET);
    }

    private static Row row(double bound) {
        return new Row("id", "work", "mode", new Row.Figure("rate", "M/s"), OURS, PEER, Target.atLeast(bound));
    }
}
