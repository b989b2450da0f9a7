package io.tidegate.internal.loop;

/** Something that the loop polls at every turn, and consults before it sleeps. */
public interface PollSource {
    /** Does what there is to do, and returns whether there was anything. */
    boolean poll();

    /** Arranges a wake-up, looks again, and returns the longest that the loop may sleep, in nanoseconds. */
    long prepareToSleep();

    /** Follows every {@link #prepareToSleep}. */
    default void awake() {}
}
