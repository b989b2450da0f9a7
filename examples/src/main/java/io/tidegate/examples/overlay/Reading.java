package io.tidegate.examples.overlay;

/** One measurement. A sensor that fails gives NaN. */
record Reading(double celsius) {}
