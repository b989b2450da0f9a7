package io.tidegate.cli.demo;

import io.tidegate.Block;
import java.time.Duration;

/** What the producers send, and so what the receiver expects. */
final class Workload {
    static final String READINGS = "readings";
    static final int READING_COUNT = 3_000_000;

    static final String STEPS = "steps";
    static final int PRODUCERS = 2;
    static final int STEPS_EACH = 6;
    static final int STEP_BYTES = 32 << 20;

    /** Out of phase with the period, so that steps meet the window at different points. */
    static final Duration STEP_TIME = Duration.ofMillis(400);

    static final Duration PERIOD = Duration.ofMillis(500);
    static final Duration WINDOW = Duration.ofMillis(150);

    private static final String[] SENSORS = {"inlet", "outlet", "core", "ambient"};

    /** A small event. */
    record Reading(long number, String sensor, double value) {}

    /** A large event. */
    record Step(int producer, int number, long checksum, Block cells) {}

    private Workload() {}

    static Reading reading(long number) {
        return new Reading(number, SENSORS[(int) (number % SENSORS.length)], 20 + (number % 1000) / 100.0);
    }
}
