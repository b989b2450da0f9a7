package io.tidegate.fabric.local;

import io.tidegate.fabric.nativecalls.Libc;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.LoggerFactory;

/**
 * Loads native code in the background, at first need. That takes a tenth of a second, which neither the loop nor a
 * window can spare, so bytes go through the ring meanwhile. Thread-safe.
 */
final class NativeCalls {
    private static final AtomicBoolean STARTED = new AtomicBoolean();
    private static volatile boolean ready;

    private NativeCalls() {}

    /** Returns whether {@link Libc} can be called now, without waiting. */
    static boolean ready() {
        if (!ready && STARTED.compareAndSet(false, true)) {
            Thread loader = new Thread(NativeCalls::load, "tidegate-native-loader");
            loader.setDaemon(true);
            loader.start();
        }
        return ready;
    }

    private static void load() {
        Libc.unavailable()
                .ifPresentOrElse(
                        reason -> LoggerFactory.getLogger(NativeCalls.class)
                                .info(
                                        "Private memory goes to local peers through the ring, which is slower: {}",
                                        reason),
                        () -> ready = true);
    }
}
