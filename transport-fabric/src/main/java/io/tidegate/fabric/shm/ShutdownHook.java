package io.tidegate.fabric.shm;

import org.jspecify.annotations.Nullable;

/**
 * A task for the JVM's end that is registered only while there is work for it, as a hook keeps its class loader alive.
 * Its owner's lock guards it.
 */
public final class ShutdownHook {
    private final String name;
    private final Runnable task;
    private @Nullable Thread registered;

    /** Makes one that is not registered yet. */
    public ShutdownHook(String name, Runnable task) {
        this.name = name;
        this.task = task;
    }

    /** Registers it unless it is, and returns false if it is too late for that. */
    public boolean register() {
        try {
            if (registered == null) {
                var thread = new Thread(task, name);
                Runtime.getRuntime().addShutdownHook(thread);
                registered = thread;
            }
            return true;
        } catch (IllegalStateException exiting) {
            return false;
        }
    }

    /** Takes it back, unless it is running already. */
    public void unregister() {
        Thread thread = registered;
        registered = null;
        try {
            if (thread != null) {
                Runtime.getRuntime().removeShutdownHook(thread);
            }
        } catch (IllegalStateException exiting) {
            return;
        }
    }
}
