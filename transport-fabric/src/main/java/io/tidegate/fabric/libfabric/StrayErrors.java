package io.tidegate.fabric.libfabric;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A port's errors that name no operation, such as those of injected messages. Nothing tells which lane they concern, so
 * they are logged, and quoted by whichever lane then fails. Thread-safe.
 */
final class StrayErrors {
    private static final long RECENT = TimeUnit.MINUTES.toNanos(1);

    private final String label;
    private @Nullable String last;
    private long lastAt;
    private long loggedAt;

    StrayErrors(String label) {
        this.label = label;
    }

    synchronized void note(String cause, long now) {
        if (last == null || now - loggedAt > RECENT) {
            loggedAt = now;
            LoggerFactory.getLogger(StrayErrors.class).warn("{} reports: {}", label, cause);
        }
        last = cause;
        lastAt = now;
    }

    /** Names a recent error, to follow the words of a failure; or nothing. */
    synchronized String remark(long now) {
        return last == null || now - lastAt > RECENT ? "" : "; the provider last reported: " + last;
    }
}
