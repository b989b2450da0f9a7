package io.tidegate.micrometer;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A manager's meters in one registry, which come and go with its streams and subscribers. Its owner's monitor guards it. */
final class RegisteredMeters {
    private final MeterRegistry registry;
    private final Map<Reading.Id, Cell> cells = new HashMap<>();

    /** One meter's value, which any thread may read. */
    private static final class Cell {
        volatile double value;
        double lastSum;

        @Nullable
        Meter meter;
    }

    RegisteredMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    void update(List<Reading> readings) {
        Map<Reading.Id, Reading> sums = new LinkedHashMap<>();
        readings.forEach(reading -> sums.merge(
                reading.id(), reading, (one, other) -> new Reading(one.id(), one.kind(), one.value() + other.value())));
        for (Reading.Id id : List.copyOf(cells.keySet())) {
            if (!sums.containsKey(id)) {
                registry.remove(Objects.requireNonNull(Objects.requireNonNull(cells.remove(id)).meter));
            }
        }
        sums.values().forEach(this::set);
    }

    /** A sum falls when a subscriber leaves or begins anew, and a counter must not. */
    private void set(Reading reading) {
        Cell cell = cells.computeIfAbsent(reading.id(), unused -> new Cell());
        double before = cell.value;
        cell.value = reading.kind() == Reading.Kind.GAUGE
                ? reading.value()
                : before + Math.max(0, reading.value() - cell.lastSum);
        cell.lastSum = reading.value();
        if (cell.meter == null) {
            String name = reading.id().name();
            cell.meter = reading.kind() == Reading.Kind.GAUGE
                    ? Gauge.builder(name, cell, read -> read.value)
                            .tags(reading.id().tags())
                            .register(registry)
                    : FunctionCounter.builder(name, cell, read -> read.value)
                            .tags(reading.id().tags())
                            .register(registry);
        }
    }
}
