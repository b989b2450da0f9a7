package io.tidegate.tests.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.examples.stencil.Analysis;
import io.tidegate.examples.stencil.Rank;
import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Workflows that every launcher must run alike, and what they must give. */
abstract class WorkflowFixture extends CommandFixture {
    static final Path ROOT = Path.of(System.getProperty("tidegate.root"));
    static final Duration WHOLE_RUN = Duration.ofSeconds(170);

    /** Starts {@code tidegate run} on a file. */
    abstract Child run(String file);

    Child runText(String workflow) throws IOException {
        write("flow.yaml", workflow);
        return run("flow.yaml");
    }

    static Child succeed(Child run) {
        assertThat(run.awaitExit(WHOLE_RUN)).as("%s", run).isZero();
        return run;
    }

    static String verdict(Child run) {
        assertThat(run.awaitExit(WHOLE_RUN)).as("%s", run).isEqualTo(1);
        return run.err()
                .lines()
                .filter(line -> line.startsWith("tidegate: "))
                .reduce((earlier, last) -> last)
                .orElseThrow();
    }

    void checkOverlay() {
        Child run = succeed(run(ROOT + "/examples/workflows/overlay.yaml"));

        assertThat(run.out().lines().filter(line -> !line.startsWith("[alarm]")))
                .containsExactly(
                        "[log] {\"readings\":10,\"mean\":12.0}",
                        "[log] {\"readings\":10,\"mean\":40.25}",
                        "[log] {\"readings\":10,\"mean\":69.0}",
                        "[log] {\"readings\":5,\"mean\":90.0}");
        assertThat(run.out()).containsOnlyOnce("[alarm] {\"tooHot\":90.0}\n");
        assertThat(folder).isEmptyDirectory();
    }

    void checkArgumentsAndOutput() throws IOException {
        Child run = succeed(runText("""
                env: {SHARED: "a b'c"}
                processes:
                  words:
                    command: [printf, '<%s>\\n', "it's $HOME; a\\\\b #c", '', ':', 'r$(rank)/$(ranks)', "${X}\\n", é, '*', 010, no, $$(date)]
                    count: 2
                    output: out/words-$(rank).txt
                  long:
                    command: [printf, '%05000d\\n', $(rank)]
                    count: 2
                  variables:
                    command: [printenv, SHARED, OWN, TIDEGATE_RANK]
                    env: {OWN: rank $(rank)}
                """));

        assertThat(Files.readString(folder.resolve("out/words-1.txt")))
                .isEqualTo("<it's $HOME; a\\b #c>\n<>\n<:>\n<r1/2>\n<${X}\n>\n<é>\n<*>\n<010>\n<no>\n<$(date)>\n");
        assertThat(run.out().lines())
                .containsExactlyInAnyOrder(
                        "[long.0] " + "0".repeat(5000),
                        "[long.1] " + "0".repeat(4999) + "1",
                        "[variables] a b'c",
                        "[variables] rank 0",
                        "[variables] 0");
    }

    /** Returns the verdict on a run whose rank 1 fails. */
    String failRank() throws IOException {
        Child run = runText("""
                processes:
                  other: {command: [sleep, 600]}
                  job:
                    command: [sh, -c, 'echo fine >&2; test $(rank) != 1 || { echo the disk is full >&2; exit 3; }; sleep 600']
                    count: 3
                """);

        return verdict(run);
    }

    void checkFailingRank() throws IOException {
        assertThat(failRank()).isEqualTo("tidegate: job.1 failed with exit status 3: the disk is full");
    }

    /** The class kills its process twice in mid-stream. */
    void checkRestarts(int workers) throws IOException {
        write("Fragile.java", """
                import java.nio.file.*;
                class Fragile implements io.tidegate.stone.Operator<Fragile.N, Fragile.N> {
                    record N(long n) {}
                    public N apply(N event) throws Exception {
                        if (event.n() % 1000 == 0 && event.n() < 3000 && Path.of("died-" + event.n()).toFile().createNewFile()) {
                            Runtime.getRuntime().halt(9);
                        }
                        return event.n() % 7 == 0 ? null : new N(-event.n());
                    }
                }
                """);
        write("in-0.jsonl", events(3000));
        write("in-1.jsonl", "{\"n\":3001}\n");
        Child run = succeed(runText("""
                sources: Fragile.java
                processes:
                  source: {command: [tidegate, pub, in, in-$(rank).jsonl], count: 2, publishes: in}
                  work: {stones: {from: in, class: Fragile, to: out}, restarts: 2, count: %d}
                  sink: {stones: {from: out}, output: out.jsonl}
                """.formatted(workers)));

        assertThat(run.err()).containsPattern("tidegate: restart 1 of 2: work\\S* failed with exit status 9");
        assertThat(Set.copyOf(Files.readAllLines(folder.resolve("out.jsonl"))))
                .isEqualTo(IntStream.rangeClosed(1, 3001)
                        .filter(n -> n % 7 != 0)
                        .mapToObj(n -> "{\"n\":-" + n + "}")
                        .collect(Collectors.toSet()));
    }

    /** Compares the means in a folder with those that one rank computes. */
    void assertMeansOfOneRank(Path means, int side, int steps) throws IOException {
        Path alone = Files.createDirectory(folder.resolve("alone"));
        try (Child analysis = Child.java(Analysis.class).in(alone).start();
                Child only = Child.java(Rank.class, "1", "" + side, "" + steps)
                        .in(alone)
                        .start()) {
            only.awaitSuccess();
            analysis.awaitSuccess();
        }
        for (int step = 5; step <= steps; step += 5) {
            String file = "mean-" + step + ".bin";
            assertThat(means.resolve(file))
                    .hasSize((long) side * side * Double.BYTES)
                    .hasSameBinaryContentAs(alone.resolve("run").resolve(file));
        }
    }

    /** Checks what stencil.yaml leaves. A plane's mean along z is a column of the analysis's means. */
    void assertStencilResults() throws IOException {
        assertMeansOfOneRank(folder.resolve("run"), 64, 20);
        var plane = ByteBuffer.wrap(Files.readAllBytes(folder.resolve("heat.zarr/heat/c/3/0/0")))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asDoubleBuffer();
        var means = ByteBuffer.wrap(Files.readAllBytes(folder.resolve("run/mean-20.bin")))
                .order(ByteOrder.LITTLE_ENDIAN)
                .asDoubleBuffer();
        for (int y = 0; y < 64; y++) {
            double sum = 0;
            for (int z = 0; z < 64; z++) {
                sum += plane.get(z * 64 + y);
            }
            assertThat(sum / 64).isPositive().isEqualTo(means.get(y * 64 + 16));
        }
    }
}
