package io.tidegate.internal.subscribe;

import io.tidegate.internal.loop.SpinLock;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's channels that have something to take, in turn. The loop adds them and the consumer takes them.
 * Whoever finds the inbox idle must wake a consumer, so there is never more than one.
 */
final class Inbox {
    private final SpinLock lock = new SpinLock();
    private final ArrayDeque<Cursor> line = new ArrayDeque<>();
    private boolean active;

    /** The channel whose turn it is. Only the consumer writes it, so that needs no lock to read it. */
    @Nullable
    Cursor current;

    /** Notes that a channel has more, and returns whether the inbox was idle. */
    boolean add(Cursor cursor) {
        lock.lock();
        if (!cursor.listed) {
            cursor.listed = true;
            line.add(cursor);
        }
        boolean wasIdle = !active;
        active = true;
        lock.unlock();
        return wasIdle;
    }

    /** Ends the current turn and returns the next. After a null, the caller is no longer the consumer. */
    @Nullable
    Cursor nextTurn() {
        lock.lock();
        try {
            // The loop queues a frame before it takes this lock, so the frame is seen here or the channel listed again.
            if (current != null && current.peek() != 0) {
                line.add(current);
            } else if (current != null) {
                current.listed = false;
            }
            current = line.poll();
            active = current != null;
            return current;
        } finally {
            lock.unlock();
        }
    }
}
