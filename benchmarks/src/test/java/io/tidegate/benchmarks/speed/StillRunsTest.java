package io.tidegate.benchmarks.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.benchmarks.trial.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

@EnabledOnOs(OS.LINUX)
class StillRunsTest {
    private static final Duration BRIEF = Duration.ofMillis(40);

    /** The lightest trial of each contender. Pipe is left out, as its launcher would start a build inside this one. */
    static Stream<Entrant> contenders() {
        var seen = new HashSet<String>();
        return Catalogue.rows().stream()
                .flatMap(row -> row.entrants().stream())
                .filter(entrant -> !entrant.contender().endsWith(".Pipe"))
                .sorted(Comparator.comparing(Entrant::bytes).thenComparing(Entrant::pinned))
                .filter(entrant -> seen.add(entrant.contender()));
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("contenders")
    void aContenderGivesTheFiguresThatItsRowsRead(Entrant entrant) throws Exception {
        assumeTrue(!entrant.pinned() || Runtime.getRuntime().availableProcessors() > 1, "pinning needs two CPUs");
        assumeTrue(!entrant.contender().contains(".fabric.") || onPath("fi_pingpong"), "needs libfabric's tools");
        assumeTrue(
                !entrant.contender().matches(".*(Sst|Python).*") || System.getenv(Script.PYTHON) != null,
                "needs ADIOS2 and numpy");
        Entrant brief = entrant.timed(BRIEF, BRIEF);

        Heat.Outcome outcome = Heat.run(List.of(brief));

        assertThat(outcome.failures()).isEmpty();
        assertThat(outcome.conditions().bounce()).isPositive();
        var figures = outcome.figures().get(brief);
        assertThat(Catalogue.rows())
                .filteredOn(row -> row.entrants().contains(entrant))
                .isNotEmpty()
                .allSatisfy(row ->
                        assertThat(figures.get(row.figure().name())).isFinite().isPositive());
    }

    @Test
    void aFailureNamesItsCauseSparesTheOthersAndLeavesNoProcess() throws Exception {
        var entrant = Entrant.stream("io.tidegate.benchmarks.product.Tidegate", "pigeon/defaults");
        var other = Entrant.stream("io.tidegate.benchmarks.peers.RawSocket", "blocking")
                .timed(BRIEF, BRIEF);

        Heat.Outcome outcome = Heat.run(List.of(entrant, other));

        assertThat(outcome.failures().get(entrant)).contains("there is no route pigeon");
        assertThat(outcome.figures()).containsOnlyKeys(other);
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void aLateTrialIsKilled() throws Exception {
        var entrant = Entrant.stream("io.tidegate.benchmarks.product.Tidegate", "tcp/defaults");
        try (var pair = new Pair(entrant)) {
            assertThatThrownBy(() -> pair.runTurn(BRIEF)).hasMessageContaining("killed after");
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
    }

    @Test
    void theMicroBenchmarksGiveTimeAndAllocation() throws Exception {
        System.setProperty("jmh.ignoreLock", "true"); // No speed is asserted, so another JMH run does no harm.
        var options = new OptionsBuilder()
                .forks(0)
                .warmupIterations(0)
                .measurementIterations(1)
                .measurementTime(TimeValue.milliseconds(20))
                .addProfiler("gc")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        assertThat(new Runner(options.build()).run()).hasSize(6).allSatisfy(result -> {
            assertThat(result.getPrimaryResult().getScore()).isPositive();
            assertThat(result.getSecondaryResults()).containsKey("gc.alloc.rate");
        });
    }

    private static boolean onPath(String program) {
        return Stream.of(System.getenv("PATH").split(":")).anyMatch(dir -> Files.isExecutable(Path.of(dir, program)));
    }
}
