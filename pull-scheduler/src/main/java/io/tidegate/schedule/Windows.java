package io.tidegate.schedule;

/** The times at which pulls may start. Immutable. Times are wall-clock nanoseconds since the epoch. */
interface Windows {
    /** Returns the window that holds this time, or else the next one. */
    Span atOrAfter(long wall);
}
