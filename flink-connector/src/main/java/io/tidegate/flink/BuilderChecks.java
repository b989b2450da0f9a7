package io.tidegate.flink;

import io.tidegate.attr.AttrList;
import java.time.Duration;

/** What both builders demand of their arguments. */
final class BuilderChecks {
    private BuilderChecks() {}

    static Duration positive(String name, Duration value) {
        if (value.compareTo(Duration.ofMillis(1)) < 0) {
            throw new IllegalArgumentException(name + " must be a millisecond or more, not " + value);
        }
        return value;
    }

    static void refuse(AttrList settings, String... names) {
        for (String name : names) {
            if (settings.has(name)) {
                throw new IllegalArgumentException(
                        "the Flink connector sets '" + name + "' itself; remove it from " + settings);
            }
        }
    }
}
