package io.tidegate.internal.client;

import java.util.List;
import java.util.Objects;

/** The events of one {@code submitAll}, and how many of them have been sent. It belongs to the submitting thread. */
final class EventBatch<T> {
    /** A copy, as the program's list must not run under the submit lock. */
    private final Object[] events;

    private int sent;
    private long lastSequence;

    EventBatch(List<? extends T> events) {
        this.events = events.toArray();
        for (Object event : this.events) {
            Objects.requireNonNull(event, "event");
        }
    }

    int remaining() {
        return events.length - sent;
    }

    /** Returns the event that lies so far beyond those that have been sent. */
    @SuppressWarnings("unchecked") // it came from a list of these
    T ahead(int count) {
        return (T) events[sent + count];
    }

    void advance(int count, long sequence) {
        sent += count;
        lastSequence = sequence;
    }

    int sent() {
        return sent;
    }

    long lastSequence() {
        return lastSequence;
    }
}
