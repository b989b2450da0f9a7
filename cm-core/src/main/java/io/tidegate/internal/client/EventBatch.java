package io.tidegate.internal.client;

import java.util.List;

/** The events of one {@code submitAll}, and how many of them have been sent. It belongs to the submitting thread. */
final class EventBatch<T> {
    /** A copy, as the program's list must not run under the submit lock. */
    private final Object[] events;

    private int sent;
    private long lastSequence;

    EventBatch(List<? extends T> events) {
        this.events = events.toArray();
        for (int i = 0; i < this.events.length; i++) {
            if (this.events[i] == null) {
                throw new NullPointerException("the event at index " + i + " is null, so none was sent");
            }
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
