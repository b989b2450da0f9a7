package io.tidegate.examples.overlay;

/** The mean of consecutive readings. */
record Summary(int readings, double mean) {}
