package io.tidegate.fabric.ffi;

import java.lang.ref.Reference;

/**
 * Keeps the JVM's signal handlers in place. The JVM takes SIGSEGV in normal running, for null checks and safepoints,
 * and several providers install handlers that treat it as a crash. Thread-safe.
 */
final class Signals {
    private static final int[] GUARDED = {
        Abi.SIGINT, Abi.SIGILL, Abi.SIGABRT, Abi.SIGBUS, Abi.SIGFPE, Abi.SIGSEGV, Abi.SIGTERM
    };

    /** More than any {@code struct sigaction}, which is only ever handed back. */
    private static final int ACTION_BYTES = 256;

    private Signals() {}

    interface Step<T> {
        T run() throws FabricException;
    }

    /** Runs a step and undoes what it did to the handlers. One at a time, or a foreign handler could be saved. */
    static synchronized <T> T preserving(Step<T> step) throws FabricException {
        var saved = new Scratch(GUARDED.length * ACTION_BYTES);
        for (int i = 0; i < GUARDED.length; i++) {
            Libc.call("sigaction", GUARDED[i], 0, saved.address + (long) i * ACTION_BYTES);
        }
        try {
            return step.run();
        } finally {
            for (int i = 0; i < GUARDED.length; i++) {
                Libc.call("sigaction", GUARDED[i], saved.address + (long) i * ACTION_BYTES, 0);
            }
            Reference.reachabilityFence(saved);
        }
    }
}
