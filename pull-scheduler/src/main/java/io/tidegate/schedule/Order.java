package io.tidegate.schedule;

/** Whose chunk goes next: the {@code pull.order} setting. */
enum Order {
    /** That of the peer that has been served the fewest bytes. */
    FAIR,
    /** That of the oldest transfer. */
    OLDEST
}
