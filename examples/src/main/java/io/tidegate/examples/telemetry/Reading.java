package io.tidegate.examples.telemetry;

/** The record as the service's first version and all the subscribers know it. */
record Reading(long number, double celsius) {}
