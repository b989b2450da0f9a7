package io.tidegate.tests.workflows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each test has a real Slurm of five nodes, which are hosts of their own. */
@Tag("long")
class SlurmTest extends WorkflowFixture {
    @BeforeEach
    void needsSlurm() {
        assumeTrue(
                "true".equals(System.getenv("CI"))
                        || shell("test -x /usr/sbin/slurmd && test -x /usr/sbin/munged && unshare --net true")
                                        .awaitExit()
                                == 0,
                "it needs root, and Debian's slurmctld, slurmd, slurm-client and munge");
    }

    private Child besideSlurm(String command) {
        return shell("exec " + ROOT + "/scripts/lib/slurm-cluster " + command);
    }

    @Override
    Child run(String file) {
        return besideSlurm("salloc --quiet --nodes=5 --exclusive tidegate run " + file);
    }

    /** Submits a batch script of the guide as it stands there, from what looks like the project's root. */
    private String submit(String jobName) throws IOException {
        Matcher script = Pattern.compile("(?s)```sh\n(#!/bin/bash\n#SBATCH --job-name=" + jobName + "\n.*?)```")
                .matcher(Files.readString(ROOT.resolve("docs/guides/run-on-a-cluster.md")));
        assertThat(script.find()).isTrue();
        write("job.sh", script.group(1));
        for (String name : List.of("examples", "tidegate")) {
            Files.createSymbolicLink(folder.resolve(name), ROOT.resolve(name));
        }
        // sbatch --wait looks too seldom: at last only every 32 s.
        write("submit.sh", """
        sbatch job.sh
        for i in $(seq 800); do test -z "$(squeue --noheader)" && break; sleep 0.2; done
        cat slurm-1.out
        scontrol show job 1 | grep JobState=COMPLETED
        """);
        return succeed(besideSlurm("sh submit.sh")).out();
    }

    @Test
    void theGuidesBatchScriptGivesWhatOneRankDoes() throws IOException {
        assertThat(submit("stencil")).contains("rank 0 of 8", "rank 7 of 8");
        assertMeansOfOneRank(folder.resolve("stencil-1/run"), 128, 20);
    }

    @Test
    void theGuidesWorkflowGivesWhatOneRankDoes() throws IOException {
        assertThat(submit("workflow")).contains("with srun", "[simulation.3] rank 3 of 4");
        assertStencilResults();
    }

    @Test
    void stonesFindEachOtherAcrossNodesWithDefaultSettings() {
        checkOverlay();
    }

    @Test
    void ranksSpreadOverTheNodesUnlessTheFilePlacesThem() throws IOException {
        Child run = succeed(runText("""
                processes:
                  spread: {command: [hostname], count: 5}
                  placed: {command: [hostname], count: 2, srun: [--nodes=1, --relative=3]}
                """));

        assertThat(run.out().lines())
                .containsExactlyInAnyOrder(
                        "[spread.0] n1",
                        "[spread.1] n2",
                        "[spread.2] n3",
                        "[spread.3] n4",
                        "[spread.4] n5",
                        "[placed.0] n4",
                        "[placed.1] n4");
    }

    @Test
    void argumentsArriveAsWrittenAndOutputIsLabelled() throws IOException {
        checkArgumentsAndOutput();
    }

    @Test
    void aRanksFailureEndsTheWorkflowWithItsCause() throws IOException {
        checkFailingRank();
    }

    @Test
    void stonesThatAreRestartedLoseNothing() throws IOException {
        checkRestarts(2);
    }

    /** The nodes are in the script's own namespace of processes, so it sees theirs. */
    @Test
    void ctrlCLeavesNothingRunningOnTheNodes() throws IOException {
        write("flow.yaml", "processes: {job: {command: [sh, -c, 'touch up-$(rank); exec sleep 601'], count: 2}}");
        write("stop.sh", """
                env --default-signal=INT tidegate run flow.yaml & run=$!
                for i in $(seq 600); do test -e up-0 && test -e up-1 && break; sleep 0.1; done
                kill -INT $run; wait $run; echo "status $?"
                echo "left $(grep -l '^sleep.601' /proc/[0-9]*/cmdline | wc -l)"
                """);

        assertThat(succeed(besideSlurm("salloc --quiet --nodes=5 sh stop.sh")).out())
                .isEqualTo("status 130\nleft 0\n");
        assertThat(folder.resolve("up-1")).exists();
    }
}
