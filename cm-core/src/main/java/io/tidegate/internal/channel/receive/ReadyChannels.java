package io.tidegate.internal.channel.receive;

import io.tidegate.internal.loop.SpinLock;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's channels that have something to take, in turn. The loop adds them and the consumer takes them.
 * Whoever finds it idle must wake a consumer, so there is never more than one.
 */
public final class ReadyChannels {
    private final SpinLock lock = new SpinLock();
    private final ArrayDeque<ReceiveCursor> line = new ArrayDeque<>();
    private boolean active;

    /** The channel whose turn it is. Only the consumer writes it. */
    private @Nullable ReceiveCursor current;

    /** Notes that a channel has more, and returns whether this was idle. */
    boolean add(ReceiveCursor cursor) {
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
    public @Nullable ReceiveCursor nextTurn() {
        lock.lock();
        try {
            // The loop appends before it takes this lock, so the record is seen here or the channel is listed again.
            if (current != null && current.isReady()) {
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
