package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.EventInfo;
import io.tidegate.Handler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A handler that notes each event, and can be made to stall inside the next one. Thread-safe. */
final class Recorder implements Handler.WithInfo<Item> {
    private final List<Seen> events = new ArrayList<>();
    private AssertionError fault;
    private volatile CountDownLatch gate = new CountDownLatch(0);

    static Recorder stalled() {
        var recorder = new Recorder();
        recorder.stall();
        return recorder;
    }

    @Override
    public void handle(Item item, EventInfo info) throws InterruptedException {
        CountDownLatch current = gate;
        note(item, info);
        // Longer than any wait of the test's, so that a stall that holds something up fails that wait.
        if (!current.await(2 * PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
            throw new IllegalStateException("the test never resumed this handler");
        }
    }

    private synchronized void note(Item item, EventInfo info) {
        try {
            events.add(Seen.of(item, info));
        } catch (AssertionError e) {
            fault = e;
        }
    }

    void stall() {
        gate = new CountDownLatch(1);
    }

    void resume() {
        gate.countDown();
    }

    synchronized int count() {
        return events.size();
    }

    synchronized List<Seen> events() {
        if (fault != null) {
            throw fault;
        }
        return List.copyOf(events);
    }

    List<Long> numbers() {
        return events().stream().map(Seen::number).toList();
    }

    long missed() {
        return events().stream().mapToLong(Seen::missed).sum();
    }

    void awaitNumber(long number) {
        patiently().untilAsserted(() -> assertThat(numbers()).contains(number));
    }
}
