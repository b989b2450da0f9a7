package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.EventInfo;
import io.tidegate.Handler;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** A handler that checks each parcel and notes its arrival. Thread-safe. */
public final class Inbox implements Handler.WithInfo<Parcel> {
    public record Arrival(String publisher, long sequence, Shape shape, Instant at) {}

    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> faults = new ConcurrentLinkedQueue<>();

    @Override
    public void handle(Parcel parcel, EventInfo info) {
        Instant now = Instant.now();
        try {
            assertThat(info.missed()).as("events missed").isZero();
            arrivals.add(new Arrival(info.publisher().id(), info.sequence(), parcel.verify(), now));
        } catch (AssertionError | RuntimeException e) {
            faults.add(new AssertionError("event " + info.sequence() + " is damaged", e));
        }
    }

    public List<Arrival> arrivals() {
        if (!faults.isEmpty()) {
            throw new AssertionError(faults.size() + " bad events", faults.peek());
        }
        return List.copyOf(arrivals);
    }

    public void awaitArrivals(int count) {
        Rig.patiently().until(() -> arrivals().size() >= count);
    }

    /** Asserts that each of so many publishers delivered exactly these events, in order, and nobody else any. */
    public void assertHolds(int publishers, List<Shape> shapes) {
        var byPublisher = arrivals().stream().collect(Collectors.groupingBy(Arrival::publisher));
        assertThat(byPublisher.keySet()).as("publishers").hasSize(publishers);
        for (List<Arrival> events : byPublisher.values()) {
            for (int i = 0; i < Math.min(events.size(), shapes.size()); i++) {
                assertThat(events.get(i).sequence()).as("sequence number").isEqualTo(i + 1);
                assertThat(events.get(i).shape()).as("event %d", i + 1).isEqualTo(shapes.get(i));
            }
            assertThat(events.size()).as("events").isEqualTo(shapes.size());
        }
    }

    public void assertHolds(List<Shape> shapes) {
        assertHolds(1, shapes);
    }
}
