package io.tidegate.cli.demo;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Checksum;
import io.tidegate.cli.child.Workspace;
import io.tidegate.cli.demo.Results.Staged;
import io.tidegate.cli.demo.Results.Streamed;
import io.tidegate.cli.demo.Workload.Reading;
import io.tidegate.cli.demo.Workload.Step;
import io.tidegate.cli.trace.Trace;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Takes and checks what the producers send, and notices when they fail. It belongs to the main thread. */
final class Receiver {
    private static final Duration GLANCE = Duration.ofMillis(50);
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    private final ConnectionManager manager;
    private final Workspace workspace;
    private final Subscription<Reading> readings;
    private final Subscription<Step> steps;

    Receiver(ConnectionManager manager, Workspace workspace) {
        this.manager = manager;
        this.workspace = workspace;
        readings = manager.subscribe(Workload.READINGS, Reading.class).open();
        steps = manager.subscribe(Workload.STEPS, Step.class).open();
    }

    /** Waits until all producers are connected, and returns the transports that they use. */
    List<String> awaitProducers() throws InterruptedException {
        long start = System.nanoTime();
        while (manager.connections().size() < Workload.PRODUCERS) {
            keepWaiting(start, "the producers");
            TimeUnit.NANOSECONDS.sleep(GLANCE.toNanos());
        }
        return manager.connections().stream()
                .map(Connection::transport)
                .distinct()
                .toList();
    }

    Streamed takeReadings() {
        workspace.cue(0);
        long sent = Workload.MOST_READINGS;
        long received = 0;
        long intact = 0;
        Reading reading = next(readings);
        long start = System.nanoTime();
        for (; reading != null; reading = next(readings)) {
            if (reading.equals(Workload.reading(received++, reading.last()))) {
                intact++;
            }
            if (reading.last()) {
                sent = reading.number() + 1;
            }
        }
        long nanos = System.nanoTime() - start;
        readings.close();
        return new Streamed(sent, received, intact, nanos);
    }

    Staged takeSteps(int mebibytes) {
        workspace.cue(mebibytes);
        Map<Trace.Event, String> labels = new HashMap<>();
        Map<Integer, Integer> lastStep = new HashMap<>();
        int intact = 0;
        long bytes = 0;
        for (int ended = 0; ended < Workload.PRODUCERS; ) {
            Step step = next(steps);
            if (step == null) {
                ended++;
                continue;
            }
            bytes += step.cells().length();
            boolean inOrder = step.number() == lastStep.merge(step.producer(), 1, Integer::sum);
            if (inOrder && Checksum.of(step.cells()) == step.checksum()) {
                intact++;
            }
            labels.put(
                    new Trace.Event(
                            steps.info().publisher().name(),
                            Workload.STEPS,
                            steps.info().sequence()),
                    "P" + step.producer() + " step " + step.number());
        }
        steps.close();
        return new Staged(labels, intact, bytes);
    }

    private <T> @Nullable T next(Subscription<T> subscription) {
        try {
            return subscription.next(GLANCE);
        } catch (DeadlineException paused) {
            return awaitNext(subscription);
        }
    }

    private <T> @Nullable T awaitNext(Subscription<T> subscription) {
        long start = System.nanoTime();
        while (true) {
            try {
                return subscription.next(GLANCE);
            } catch (DeadlineException paused) {
                keepWaiting(start, "an event on '" + subscription.stream() + "'");
            }
        }
    }

    private void keepWaiting(long since, String what) {
        workspace.check();
        if (System.nanoTime() - since > PATIENCE.toNanos()) {
            throw new TidegateException("the demo gave up after waiting " + Units.formatDuration(PATIENCE) + " for "
                    + what + "; try it without --attrs and TIDEGATE_ATTRS");
        }
    }
}
