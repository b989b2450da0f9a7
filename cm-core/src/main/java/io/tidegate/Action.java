package io.tidegate;

/** Work that a manager runs {@linkplain ConnectionManager#after later} or {@linkplain ConnectionManager#every often}. */
@FunctionalInterface
public interface Action {
    /** Does the work once. What it throws is logged. */
    void run() throws Exception;
}
