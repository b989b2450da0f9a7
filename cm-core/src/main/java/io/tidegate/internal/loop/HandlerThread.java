package io.tidegate.internal.loop;

/** A thread of the manager's that runs the user's code. Closing may wait for it, so it must not wait for closing. */
public class HandlerThread extends Thread {
    protected HandlerThread(String name) {
        super(name);
        setDaemon(true);
    }
}
