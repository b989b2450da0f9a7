package io.tidegate.benchmarks.speed;

/**
 * The machine's state during one heat.
 *
 * @param steal the percentage of CPU time that the host gave to others
 * @param bounce the median of {@link CacheBounce}'s nanoseconds, taken between the turns
 */
record Conditions(double steal, double bounce) {}
