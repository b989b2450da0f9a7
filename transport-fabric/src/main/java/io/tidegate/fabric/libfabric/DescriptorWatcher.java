package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Watch;
import java.util.concurrent.locks.LockSupport;

/** A thread that wakes the loop when a provider's descriptor is readable, which a selector cannot see. Thread-safe. */
final class DescriptorWatcher {
    private final Watch watch;
    private final Runnable wakeLoop;
    private final Thread thread = new Thread(this::run, "tidegate-fabric-waiter");
    private volatile boolean armed;
    private volatile boolean stopped;

    private DescriptorWatcher(Watch watch, Runnable wakeLoop) {
        this.watch = watch;
        this.wakeLoop = wakeLoop;
    }

    static DescriptorWatcher start(int descriptor, Runnable wakeLoop) throws FabricException {
        var watcher = new DescriptorWatcher(new Watch(descriptor), wakeLoop);
        watcher.thread.setDaemon(true);
        watcher.thread.start();
        return watcher;
    }

    /** Asks for one wake-up. */
    void arm() {
        if (!armed) {
            armed = true;
            LockSupport.unpark(thread);
        }
    }

    /** Returns once the thread has let go of the descriptor. */
    void stop() {
        stopped = true;
        watch.cancel();
        LockSupport.unpark(thread);
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        watch.close();
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void run() {
        while (!stopped) {
            if (armed) {
                watch.await();
                // In this order: a request that this overwrites is answered by the wake-up that follows.
                armed = false;
                wakeLoop.run();
            } else {
                LockSupport.park(this);
            }
        }
    }
}
