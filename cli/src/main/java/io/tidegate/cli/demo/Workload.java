package io.tidegate.cli.demo;

import io.tidegate.Block;
import java.time.Duration;

/** What the producers send, and so what the receiver expects. */
final class Workload {
    static final String READINGS = "readings";
    static final int MOST_READINGS = 3_000_000;

    /** A slow machine sends fewer readings rather than take longer than this. */
    static final Duration STREAM_TIME = Duration.ofSeconds(3);

    static final String STEPS = "steps";
    static final int PRODUCERS = 2;
    static final int STEPS_EACH = 6;
    private static final int MOST_STEP_MEBIBYTES = 32;

    /** Out of phase with the period, so that steps meet the window at different points. */
    static final Duration STEP_TIME = Duration.ofMillis(400);

    static final Duration PERIOD = Duration.ofMillis(500);
    static final Duration WINDOW = Duration.ofMillis(150);

    private static final String[] SENSORS = {"inlet", "writer", "core", "ambient"};

    /** A small event. */
    record Reading(long number, String sensor, double value, boolean last) {}

    /** A large event. */
    record Step(int producer, int number, long checksum, Block cells) {}

    private Workload() {}

    static Reading reading(long number, boolean last) {
        return new Reading(number, SENSORS[(int) (number % SENSORS.length)], 20 + (number % 1000) / 100.0, last);
    }

    /** Sizes the steps by the speed that the readings have shown: a MiB for each 16,000 a second. */
    static int stepMebibytes(double readingsPerSecond) {
        return Integer.highestOneBit((int) Math.max(1, Math.min(readingsPerSecond / 16_000, MOST_STEP_MEBIBYTES)));
    }
}
