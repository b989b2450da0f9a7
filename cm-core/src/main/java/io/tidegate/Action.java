package io.tidegate;

/**
 * Work that a manager runs {@linkplain ConnectionManager#after later} or {@linkplain ConnectionManager#every often}.
 *
 * <p>A manager's actions run one at a time, on a thread of its own.
 */
@FunctionalInterface
public interface Action {
    /** Does the work once. What it throws is logged. */
    void run() throws Exception;
}
