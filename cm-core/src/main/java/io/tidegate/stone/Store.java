package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.HandlerException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.relay.Gap;
import io.tidegate.internal.relay.SharedReceipt;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;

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
    private final ArrayDeque<RetainedEvent> events = new ArrayDeque<>();

    /** The gap that follows an event, for those that have one. */
    private final IdentityHashMap<RetainedEvent, Gap> gaps = new IdentityHashMap<>();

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
     * Drops all that it keeps, and closes their blocks. They count as handled.
     *
     * @throws ClosedException if the store has ended
     */
    public void clear() {
        inside(() -> {
            while (!events.isEmpty()) {
                RetainedEvent dropped = takeOldest();
                dropped.release();
                sendGapAfter(dropped);
            }
        });
    }

    private void inside(Runnable action) {
        lock.enterFirst(WaitLimit.FOREVER);
        try {
            action.run();
        } finally {
            lock.leave();
        }
    }

    @Override
    void process(Object event, AttrList attributes, SharedReceipt receipt) {
        events.add(RetainedEvent.of(event, attributes, receipt));
        if (events.size() <= capacity) {
            size = events.size();
            return;
        }
        boolean hasOwnReceipt = events.element().receipt().isAwaited();
        try {
            sendOldest();
        } catch (RuntimeException e) {
            // The event that pushed it out is not to blame, if the failure has another way to its source.
            if (!hasOwnReceipt) {
                throw e;
            }
        }
    }

    @Override
    void processGap(Gap gap) {
        if (events.isEmpty()) {
            sendGap(gap);
        } else {
            gaps.merge(events.getLast(), gap, Gap::plus);
        }
    }

    @Override
    void flush() {
        RuntimeException failure = null;
        while (!events.isEmpty()) {
            try {
                sendOldest();
            } catch (RuntimeException e) {
                failure = GraphFailures.join(failure, e);
            }
        }
        GraphFailures.throwAny(failure);
    }

    private void sendOldest() {
        RetainedEvent oldest = takeOldest();
        try {
            port.send(oldest.event(), oldest.attributes(), oldest.receipt());
        } catch (RuntimeException e) {
            oldest.receipt().fail(e);
            throw e;
        } finally {
            oldest.release();
            sendGapAfter(oldest);
        }
    }

    private RetainedEvent takeOldest() {
        size = events.size() - 1;
        return events.remove();
    }

    private void sendGapAfter(RetainedEvent event) {
        Gap gap = gaps.remove(event);
        if (gap != null) {
            sendGap(gap);
        }
    }

    @Override
    int kept() {
        return size;
    }

    @Override
    void discard() {
        events.forEach(event -> event.fail(new ClosedException(this + " was closed")));
        events.clear();
        size = 0;
    }
}
