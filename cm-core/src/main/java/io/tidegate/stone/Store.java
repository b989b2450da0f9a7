package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import java.util.ArrayDeque;

/**
 * Keeps the latest events. When one more comes than it may keep, it passes on the oldest, and at the end all the rest.
 *
 * <p><b>Ownership.</b> It retains the blocks of what it keeps, so they go on counting against their manager's memory.
 * Nothing else in an event is copied: do not change an array in it afterwards.
 *
 * <p><b>Threads.</b> Any thread may call any method, also while the store is frozen.
 *
 * @param <T> the event type
 */
public final class Store<T> extends Pipe<T, T> {
    private final int capacity;
    private final ArrayDeque<Kept> events = new ArrayDeque<>();
    private volatile int size;

    Store(Wiring wiring, String name, int capacity) {
        super(wiring, "store", name);
        if (capacity < 1) {
            throw new IllegalArgumentException(this + " must keep at least 1 event, not " + capacity);
        }
        this.capacity = capacity;
    }

    /** {@return how many events it keeps now} */
    public int size() {
        return size;
    }

    /**
     * Passes on all that it keeps, oldest first, on this thread. It waits while a stone downstream is frozen or full.
     *
     * @throws HandlerException if a function downstream threw; the other events were passed on all the same
     * @throws ClosedException if the store has ended
     */
    public void sendOn() {
        inside(this::flush);
    }

    /**
     * Drops all that it keeps, and closes their blocks.
     *
     * @throws ClosedException if the store has ended
     */
    public void clear() {
        inside(this::discard);
    }

    private void inside(Runnable action) {
        gate.enterFirst(Patience.FOREVER);
        try {
            action.run();
        } finally {
            gate.leave();
        }
    }

    @Override
    void process(Object event, AttrList attributes) {
        events.add(Kept.of(event, attributes));
        if (events.size() > capacity) {
            sendOldest();
        } else {
            size = events.size();
        }
    }

    @Override
    void flush() {
        RuntimeException failure = null;
        while (!events.isEmpty()) {
            try {
                sendOldest();
            } catch (RuntimeException e) {
                failure = Failures.join(failure, e);
            }
        }
        Failures.throwAny(failure);
    }

    private void sendOldest() {
        Kept oldest = events.remove();
        size = events.size();
        try {
            port.send(oldest.event(), oldest.attributes());
        } finally {
            oldest.release();
        }
    }

    @Override
    int kept() {
        return size;
    }

    @Override
    void discard() {
        events.forEach(Kept::release);
        events.clear();
        size = 0;
    }
}
