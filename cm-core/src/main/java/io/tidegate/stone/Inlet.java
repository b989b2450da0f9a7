package io.tidegate.stone;

import io.tidegate.attr.AttrList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One input of a {@link MultiInput}, and its bounded queue. Index 0 is the oldest event.
 *
 * <p><b>Threads.</b> Any thread may wire it. Only the stone's matcher may call its methods.
 *
 * <p><b>Ownership.</b> A queued event's blocks are retained. They are closed when the matcher that took it returns.
 *
 * @param <T> the event type
 */
public final class Inlet<T> implements Input<T> {
    final MultiInput<?> owner;
    final String name;
    volatile boolean ended;

    private final int capacity;

    /** The queue is the part from {@code head} on, so that taking the oldest event moves no other. */
    private final List<RetainedEvent> events = new ArrayList<>();

    private int head;
    private volatile int size;

    Inlet(MultiInput<?> owner, String name, int capacity) {
        this.owner = owner;
        this.name = Objects.requireNonNull(name, "name");
        this.capacity = capacity;
        if (capacity < 1) {
            throw new IllegalArgumentException(this + " must hold at least 1 event, not " + capacity);
        }
    }

    /** {@return how many events are queued} */
    public int size() {
        return size;
    }

    /** {@return whether no further event will come} Some may still be queued. */
    public boolean hasEnded() {
        return ended;
    }

    /** {@return a queued event, which stays in the queue} */
    @SuppressWarnings("unchecked") // wiring lets only events of this type come here
    public T get(int index) {
        RetainedEvent queued = events.get(position(index));
        owner.used(queued);
        return (T) queued.event();
    }

    /** {@return the attributes of a queued event} */
    public AttrList attributes(int index) {
        return events.get(position(index)).attributes();
    }

    /** Takes the oldest event out of the queue, and returns it. */
    public T take() {
        return take(0);
    }

    /** Takes an event out of the queue, and returns it. */
    public T take(int index) {
        T event = get(index);
        owner.taken(index == 0 ? events.get(head++) : events.remove(head + index));
        size = events.size() - head;
        if (head >= size) {
            events.subList(0, head).clear();
            head = 0;
        }
        return event;
    }

    @Override
    public String toString() {
        return "inlet '" + name + "' of " + owner;
    }

    private int position(int index) {
        owner.checkMatching();
        return head + Objects.checkIndex(index, size);
    }

    boolean isFull() {
        return size >= capacity;
    }

    void add(RetainedEvent event) {
        events.add(event);
        size = events.size() - head;
    }

    void discard(RuntimeException cause) {
        events.subList(head, events.size()).forEach(event -> event.fail(cause));
        events.clear();
        head = 0;
        size = 0;
    }
}
