package io.tidegate.benchmarks.trial;

/** What a trial measures. */
public enum Work {
    /** One {@link Tick} in flight, sent back as it came. */
    ROUND_TRIP,

    /** Ticks one way, as fast as they are taken. */
    STREAM,

    /** Large payloads one way, each of which ends up whole and contiguous at the far end. */
    BULK
}
