package io.tidegate.arrays;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds boxes that share a cell. */
final class Overlaps {
    private Overlaps() {}

    /** Names two that do. It sweeps along the axis that has the most different starts, so that few pairs are compared. */
    static Optional<String> find(List<WrittenBox> boxes) {
        if (boxes.size() < 2) {
            return Optional.empty();
        }
        int axis = IntStream.range(0, boxes.get(0).box().start.length)
                .boxed()
                .max(Comparator.comparingLong(along -> boxes.stream()
                        .mapToLong(it -> it.box().start[along])
                        .distinct()
                        .count()))
                .orElseThrow();
        List<WrittenBox> sorted = boxes.stream()
                .sorted(Comparator.comparingLong(it -> it.box().start[axis]))
                .toList();
        for (int i = 0; i < sorted.size(); i++) {
            Box box = sorted.get(i).box();
            for (int j = i + 1; j < sorted.size() && sorted.get(j).box().start[axis] < box.end(axis); j++) {
                if (box.within(sorted.get(j).box()).cells() > 0) {
                    return Optional.of(sorted.get(i) + " and " + sorted.get(j));
                }
            }
        }
        return Optional.empty();
    }
}
