package io.tidegate;

import java.time.Duration;

/**
 * A receiver's own rule for when to pull, on top of its {@code pull.*} settings. It is asked before each chunk, on
 * Tidegate's threads and one call at a time, so it must answer at once and must not call the manager.
 */
@FunctionalInterface
public interface PullPolicy {
    /**
     * Returns zero to let the next chunk of an event start, or else how long to wait before asking again.
     *
     * @param bytes the length of the whole event
     */
    Duration delay(Peer publisher, String stream, long bytes);
}
