package io.tidegate.benchmarks.speed;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line of the table: a figure of Tidegate's, usually beside the same figure of a peer's.
 *
 * @param id what {@code --only} matches, and what a later result replaces
 * @param target null if the row only informs
 */
record Row(
        String id,
        String work,
        String mode,
        Figure figure,
        Entrant ours,
        @Nullable Entrant peer,
        @Nullable Target target) {
    /** One of the values that a contender reports, by the name that it gives it. */
    record Figure(String name, String unit) {}

    List<Entrant> entrants() {
        return peer == null ? List.of(ours) : List.of(ours, peer);
    }
}
