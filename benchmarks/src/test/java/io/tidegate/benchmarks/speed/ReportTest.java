package io.tidegate.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.benchmarks.speed.Result.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final Entrant OURS = Entrant.stream("x.Ours", "a");
    private static final Entrant PEER = Entrant.stream("x.Peer", "b");

    @Test
    void roundsAlternateShareTrialsAndPairTheirRatios() throws Exception {
        List<Entrant> order = new ArrayList<>();
        var values = List.of(1.0, 2.0, 1.0, 4.0, 9.0, 3.0).iterator();
        Rounds.Runner runner = entrant -> {
            order.add(entrant);
            return Map.of("rate", values.next());
        };
        var results = Rounds.run(List.of(row(3), row(3.1)), 3, runner, line -> {});
        assertThat(order).containsExactly(OURS, PEER, PEER, OURS, OURS, PEER);
        assertThat(results.get(0).ratio()).isEqualTo(new Spread(3, 0.5, 4));
        assertThat(results).extracting(Result::verdict).containsExactly(Verdict.MET, Verdict.MISSED);
    }

    @Test
    void aFailureInALaterRoundLeavesNoFigure() throws Exception {
        int[] calls = {0};
        Rounds.Runner runner = entrant -> {
            if (++calls[0] == 3) {
                throw new TrialFailure("no library");
            }
            return Map.of("rate", 1.0);
        };
        var report = new Report(List.of("m"), Rounds.run(List.of(row(1)), 2, runner, line -> {}));
        assertThat(Table.markdown(report)).contains("| Peer b | - | - | ≥ 1× | failed |", "Peer b failed: no library");
        assertThat(RatioChart.draw(report)).contains("not measured");
    }

    @Test
    void aLaterFileReplacesARow(@TempDir Path folder) throws Exception {
        List<Path> files = new ArrayList<>();
        Report last = null;
        for (double rate : new double[] {1, 2}) {
            last = new Report(List.of("m"), Rounds.run(List.of(row(1)), 2, each -> Map.of("rate", rate), line -> {}));
            files.add(Files.writeString(folder.resolve(rate + ".json"), last.toJson()));
        }
        assertThat(Report.read(files)).isEqualTo(last);
    }

    private static Row row(double bound) {
        return new Row("id", "work", "mode", new Row.Figure("rate", "M/s"), OURS, PEER, Target.atLeast(bound));
    }
}
