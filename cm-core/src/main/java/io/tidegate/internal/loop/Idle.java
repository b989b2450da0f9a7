package io.tidegate.internal.loop;

/** What a manager does when it finds no work: the {@code idle} setting. */
public enum Idle {
    /** Spins briefly after an event, then sleeps. */
    ADAPTIVE,
    /** Never sleeps. */
    SPIN,
    /** Sleeps at once. */
    SLEEP
}
