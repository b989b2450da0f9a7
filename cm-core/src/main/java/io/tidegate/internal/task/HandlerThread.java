package io.tidegate.internal.task;

import io.tidegate.Peer;
import org.jspecify.annotations.Nullable;

/** A thread of the manager's that runs the user's code. Closing may wait for it, so it must not wait for closing. */
public class HandlerThread extends Thread {
    public HandlerThread(String name, @Nullable Runnable work) {
        super(work, name);
        setDaemon(true);
    }

    /** Returns the publisher of the event that this thread is handling, if it is. Only this thread may ask. */
    public @Nullable Peer publisherInHand() {
        return null;
    }
}
