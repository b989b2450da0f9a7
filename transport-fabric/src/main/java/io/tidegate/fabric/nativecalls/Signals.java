package io.tidegate.fabric.nativecalls;

import java.lang.ref.Reference;

/**
 * Keeps the JVM's signal handlers in place. The JVM takes SIGSEGV in normal running, for null checks and safepoints,
 * and suspends threads with SIGUSR2; several providers install handlers of their own for those and more. Thread-safe.
 */
final class Signals {
    /** The highest real-time signal. The C library refuses the few below it that cannot be caught. */
    private static final int LAST = 64;

    /** More than any {@code struct sigaction}, of which only the first word, the handler, is ever looked at. */
    private static final int ACTION_BYTES = 256;

    private Signals() {}

    interface Step<T> {
        T run() throws FabricException;
    }

    /**
     * Runs one call into libfabric and undoes what it did to the handlers. One at a time, or a foreign handler could be
     * saved.
     */
    static synchronized <T> T preserving(Step<T> step) throws FabricException {
        CFunctions c = Libc.functions();
        // No signal has the number 0, so that place is free for a look at the present handler.
        var actions = new NativeBuffer((LAST + 1) * ACTION_BYTES);
        for (int signal = 1; signal <= LAST; signal++) {
            c.sigaction(signal, 0, actions.address + (long) signal * ACTION_BYTES);
        }
        try {
            return step.run();
        } finally {
            for (int signal = 1; signal <= LAST; signal++) {
                if (c.sigaction(signal, 0, actions.address) == 0
                        && actions.bytes.getLong(0) != actions.bytes.getLong(signal * ACTION_BYTES)) {
                    c.sigaction(signal, actions.address + (long) signal * ACTION_BYTES, 0);
                }
            }
            Reference.reachabilityFence(actions);
        }
    }
}
