package io.tidegate.cli.trace;

import io.tidegate.cli.trace.Trace.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Many stretches of time, which may overlap, at 16 bytes each. It belongs to one thread. */
final class Spans {
    private long[] starts = new long[8];
    private long[] ends = new long[8];
    private int size;

    void add(long start, long end) {
        if (size == starts.length) {
            starts = Arrays.copyOf(starts, 2 * size);
            ends = Arrays.copyOf(ends, 2 * size);
        }
        starts[size] = start;
        ends[size++] = end;
    }

    /** Returns the time covered inside the view, in order, with gaps of up to {@code gap} closed. */
    List<Span> union(Span view, long gap) {
        // Which start goes with which end makes no difference to the time covered.
        Arrays.sort(starts, 0, size);
        Arrays.sort(ends, 0, size);
        List<Span> union = new ArrayList<>();
        int first = 0;
        for (int i = 0; i < size; i++) {
            if (i + 1 == size || starts[i + 1] - ends[i] > gap) {
                if (starts[first] <= view.end() && ends[i] >= view.start()) {
                    union.add(new Span(Math.max(starts[first], view.start()), Math.min(ends[i], view.end())));
                }
                first = i + 1;
            }
        }
        return union;
    }
}
