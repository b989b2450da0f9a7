package io.tidegate.benchmarks.windows;

import java.util.List;

/** How staging shares the link with the foreground. */
enum Mode {
    NONE("no staging", 0, ""),
    UNSCHEDULED("unscheduled", 1, ""),
    UNSCHEDULED_FOUR("unscheduled, 4", 4, ""),
    WINDOWS("windows", 1, ", " + Timetable.JOB.settings()),
    /** Here the phases and the gaps vary by 10% at random. */
    HOLD("holdPulls", 1, ""),
    YIELD("yield", 1, ", pull.yield=true"),
    YIELD_FOUR("yield, 4", 4, ", pull.yield=true");

    static final List<Mode> SCHEDULED = List.of(WINDOWS, HOLD);
    static final List<Mode> YIELDING = List.of(YIELD, YIELD_FOUR);

    final String label;
    final int producers;
    final String settings;

    Mode(String label, int producers, String settings) {
        this.label = label;
        this.producers = producers;
        this.settings = settings;
    }
}
