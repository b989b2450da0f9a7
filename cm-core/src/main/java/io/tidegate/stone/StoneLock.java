package io.tidegate.stone;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Lets one thread at a time into a stone, in order of arrival, so that no input starves another. Thread-safe. */
final class StoneLock {
    private final Stone stone;
    private final ArrayDeque<Thread> line = new ArrayDeque<>();
    private volatile @Nullable Thread holder;
    private volatile boolean frozen;
    private boolean shut;
    private @Nullable Runnable cleanUp;

    StoneLock(Stone stone) {
        this.stone = stone;
    }

    /** Enters with an event or an end, after those that came before, and not while the stone is frozen. */
    synchronized void enter() {
        if (holder == null && !frozen && !shut && line.isEmpty()) {
            holder = Thread.currentThread();
        } else {
            await(false, WaitLimit.FOREVER);
        }
    }

    /** Enters ahead of the events that wait, frozen or not. */
    synchronized void enterFirst(WaitLimit limit) {
        await(true, limit);
    }

    private void await(boolean first, WaitLimit limit) {
        Thread me = Thread.currentThread();
        if (holder == me) {
            throw new IllegalStateException(stone + " was called by a function that it is running, which is a cycle");
        }
        if (first) {
            line.addFirst(me);
        } else {
            line.addLast(me);
        }
        try {
            while (!shut && (holder != null || line.peekFirst() != me || (frozen && !first))) {
                if (!limit.await(this)) {
                    throw new DeadlineException(stone + " still held an event after " + limit
                            + "; a stone downstream is frozen, full or slow");
                }
            }
            if (shut) {
                throw new ClosedException(stone + " takes no more events: it has ended, or its graph is closed");
            }
            holder = me;
        } finally {
            line.remove(me);
            notifyAll();
        }
    }

    synchronized void leave() {
        holder = null;
        if (cleanUp != null) {
            cleanUp.run();
            cleanUp = null;
        }
        if (!line.isEmpty()) {
            notifyAll();
        }
    }

    synchronized void setFrozen(boolean value) {
        frozen = value;
        notifyAll();
    }

    boolean isFrozen() {
        return frozen;
    }

    @Nullable
    Thread holder() {
        return holder;
    }

    /** Turns everyone away from now on, and runs {@code last} as soon as nobody is inside. */
    synchronized void shut(Runnable last) {
        shut = true;
        notifyAll();
        if (holder == null) {
            last.run();
        } else {
            cleanUp = last;
        }
    }
}
