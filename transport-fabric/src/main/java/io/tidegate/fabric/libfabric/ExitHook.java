package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.shm.ShutdownHook;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Closes the ports that are still open when the JVM exits: nothing else would remove shm's files, and the library's
 * destructor must not run under threads that still call it. Thread-safe.
 */
final class ExitHook {
    private static final long QUIET_NANOS = 100_000_000;
    private static final int MOST_WAITS = 20;
    private static final Set<FabricPort> OPEN = new HashSet<>();
    private static final ShutdownHook HOOK = new ShutdownHook("tidegate-fabric-exit", ExitHook::closeAll);
    private static boolean exiting;

    private ExitHook() {}

    /** Takes charge of a port, unless the JVM is already exiting. */
    static synchronized boolean add(FabricPort port) {
        return !exiting && HOOK.register() && OPEN.add(port);
    }

    static synchronized void remove(FabricPort port) {
        OPEN.remove(port);
        if (OPEN.isEmpty()) {
            HOOK.unregister();
        }
    }

    private static synchronized List<FabricPort> stillOpen() {
        exiting = true;
        return List.copyOf(OPEN);
    }

    /** Hooks run side by side, and the program's own may be closing its manager: that has time while traffic moves. */
    private static void closeAll() {
        long seen = -1;
        for (int i = 0; i < MOST_WAITS && !stillOpen().isEmpty(); i++) {
            long ended =
                    stillOpen().stream().mapToLong(FabricPort::operationsEnded).sum();
            if (ended == seen) {
                break;
            }
            seen = ended;
            LockSupport.parkNanos(QUIET_NANOS);
        }
        stillOpen().forEach(port -> port.close("the JVM is exiting"));
    }
}
