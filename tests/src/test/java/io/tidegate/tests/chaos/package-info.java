/**
 * The seeded chaos run. A {@code Conductor} carries out a {@code Plan} on {@code Node} processes, each of which keeps a
 * {@code Journal}; the {@code Checker} then judges the run from those files alone.
 */
package io.tidegate.tests.chaos;
