package io.tidegate.micrometer;

import io.micrometer.core.instrument.Tags;

/** One meter's value at one moment. Immutable. */
record Reading(Id id, Kind kind, double value) {
    /** What tells one meter from another. */
    record Id(String name, Tags tags) {}

    /** What sort of meter it is. */
    enum Kind {
        COUNTER,
        GAUGE
    }
}
