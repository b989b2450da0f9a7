package io.tidegate.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.cli.demo.Results.Staged;
import io.tidegate.cli.demo.Results.Streamed;
import io.tidegate.cli.demo.Results.Verdict;
import io.tidegate.cli.trace.Trace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ResultsTest {
    private long readings = Workload.MOST_READINGS;
    private long intactReadings = Workload.MOST_READINGS;
    private int intactSteps = Workload.PRODUCERS * Workload.STEPS_EACH;
    private long chunkStart = 10;
    private long chunkBytes = 100;
    private LongPredicate mayStart = time -> true;

    @Test
    void aFaultlessRunPasses() {
        assertThat(failed()).isEmpty();
    }

    @Test
    void theStepsShrinkWithTheMachine() {
        assertThat(DoubleStream.of(2e7, 6e5, 1e5, 5e3).mapToInt(Workload::stepMebibytes))
                .containsExactly(32, 32, 4, 1);
    }

    @Test
    void aMissingEventFails() {
        intactReadings = --readings;
        assertThat(failed()).containsExactly("events");
    }

    @Test
    void anExtraEventFails() {
        readings++;
        assertThat(failed()).containsExactly("events");
    }

    @Test
    void aWrongChecksumFails() {
        intactSteps--;
        assertThat(failed()).containsExactly("checksums");
    }

    @Test
    void aChunkThatStartsAsTheWindowShutsFails() {
        chunkStart = 20;
        assertThat(failed()).containsExactly("windows");
    }

    @Test
    void aTracedWindowThatTheScheduleDoesNotHaveFails() {
        mayStart = time -> false;
        assertThat(failed()).containsExactly("windows");
    }

    @Test
    void bytesThatBypassedTheSchedulerFail() {
        chunkBytes--;
        assertThat(failed()).containsExactly("windows");
    }

    private List<String> failed() {
        Map<Trace.Event, String> labels = new HashMap<>();
        for (int i = 0; i < Workload.PRODUCERS * Workload.STEPS_EACH; i++) {
            labels.put(new Trace.Event("p", "s", i), "step");
        }
        var chunk = new Trace.Chunk(new Trace.Event("p", "s", 1), chunkBytes, new Trace.Span(chunkStart, 30));
        var results = new Results(
                List.of("socket"),
                new Streamed(Workload.MOST_READINGS, readings, intactReadings, 1),
                new Staged(labels, intactSteps, 100),
                new Trace(List.of(new Trace.Span(10, 20)), List.of(chunk), List.of()),
                mayStart);
        return results.verdicts().stream()
                .filter(v -> !v.ok())
                .map(Verdict::name)
                .toList();
    }
}
