package io.tidegate.benchmarks.windows;

import java.util.List;

/** How staging shares the link with the foreground. */
enum Mode {
    NONE("no staging"),
    UNSCHEDULED("unscheduled"),
    WINDOWS("windows"),
    HOLD("holdPulls");

    static final List<Mode> SCHEDULED = List.of(WINDOWS, HOLD);

    final String label;

    Mode(String label) {
        this.label = label;
    }
}
