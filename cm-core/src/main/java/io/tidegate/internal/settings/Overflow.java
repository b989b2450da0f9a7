package io.tidegate.internal.settings;

/** What happens when a subscriber's queue is full: the {@code overflow} setting. */
public enum Overflow {
    /** The publisher waits. This alone is lossless. */
    BLOCK,
    /** The oldest events that have not been sent are dropped. */
    DROP_OLDEST,
    /** Only the newest event waits, and only one is on its way. */
    LATEST,
    /** The subscriber is cut off. */
    DISCONNECT
}
