package io.tidegate.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.cli.run.Supervisor.Slot;
import io.tidegate.cli.workflow.WorkflowFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SupervisorTest {
    private static final long SECOND = 1_000_000_000L;

    private Slot source;
    private Slot sink;
    private Slot worker;
    private Supervisor supervisor;

    @BeforeEach
    void start(@TempDir Path folder) throws IOException {
        List<Slot> slots = WorkflowFile.read(Files.writeString(folder.resolve("flow.yaml"), """
                        processes:
                          source: {command: [a]}
                          sink: {command: [a]}
                          worker: {command: [a], restarts: 2}
                          viewer: {command: [a], background: true}
                        """)).members().stream()
                .map(member -> new Slot(member, 0, 1))
                .toList();
        source = slots.get(0);
        sink = slots.get(1);
        worker = slots.get(2);
        supervisor = new Supervisor(slots, 0);
        assertThat(supervisor.takeDue(0)).isEqualTo(slots);
    }

    @Test
    void itIsOverOnceAllButTheBackgroundHaveSucceeded() {
        supervisor.succeeded(source);
        supervisor.succeeded(sink);
        assertThat(supervisor.isOver(1000 * SECOND)).isFalse();
        supervisor.succeeded(worker);

        assertThat(supervisor.isOver(1000 * SECOND)).isTrue();
        assertThat(supervisor.verdict()).isEmpty();
    }

    @Test
    void aFailureThatNamesNobodyEndsItAtOnce() {
        supervisor.failed(sink, new Failure("sink", 1, "cannot write the source to /data/source/x"), 0);

        assertThat(supervisor.isOver(0)).isTrue();
        assertThat(supervisor.verdict().orElseThrow())
                .hasToString("sink failed with exit status 1: cannot write the source to /data/source/x");
    }

    @Test
    void theLossOfAPeerGivesWayToThatPeersOwnFailure() {
        supervisor.failed(sink, new Failure("sink", 1, "lost the publisher workflow/source.3 at 10.0.0.1:7000"), 0);
        assertThat(supervisor.isOver(2 * SECOND)).isFalse();
        supervisor.failed(source, new Failure("source.3", 137, "waiting for workflow/sink"), 2 * SECOND);

        assertThat(supervisor.isOver(2 * SECOND)).isTrue();
        assertThat(supervisor.verdict().orElseThrow()).hasToString("source.3 was ended by signal 9");
    }

    @Test
    void aNamedPeerThatLivesOnIsNotWaitedForLong() {
        var failure = new Failure("sink", 1, "cannot read the events of workflow/source");
        supervisor.failed(sink, failure, SECOND);

        assertThat(supervisor.isOver(9 * SECOND - 1)).isFalse();
        assertThat(supervisor.isOver(9 * SECOND)).isTrue();
        assertThat(supervisor.verdict()).contains(failure);
    }

    @Test
    void ofTwoThatNameEachOtherTheFirstIsTheCause() {
        var first = new Failure("sink", 1, "cannot read the events of workflow/source");
        supervisor.failed(sink, first, 0);
        supervisor.failed(source, new Failure("source", 1, "cannot reach /run/sink/sink.contact"), 1);

        assertThat(supervisor.isOver(1)).isTrue();
        assertThat(supervisor.verdict()).contains(first);
    }

    @Test
    void restartsPauseLongerEachTimeUntilTheyRunOut() {
        var failure = new Failure("worker", 1, "");
        supervisor.succeeded(source);
        supervisor.succeeded(sink);

        assertThat(supervisor.failed(worker, failure, 0)).isTrue();
        assertThat(supervisor.isOver(0)).isFalse();
        assertThat(supervisor.takeDue(SECOND / 2 - 1)).isEmpty();
        assertThat(supervisor.takeDue(SECOND / 2)).containsExactly(worker);
        assertThat(supervisor.failed(worker, failure, SECOND)).isTrue();
        assertThat(supervisor.takeDue(2 * SECOND - 1)).isEmpty();
        assertThat(supervisor.takeDue(2 * SECOND)).containsExactly(worker);
        assertThat(supervisor.failed(worker, failure, 3 * SECOND)).isFalse();
        assertThat(supervisor.verdict()).contains(failure);
    }

    @Test
    void nothingRestartsOnceTheWorkflowHasFailed() {
        supervisor.failed(worker, new Failure("worker", 1, ""), 0);
        supervisor.failed(sink, new Failure("sink", 1, "lost workflow/source"), 0);

        assertThat(supervisor.takeDue(SECOND)).isEmpty();
    }
}
