package io.tidegate.datagram.protocol;

import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A set of offsets, as ranges that neither touch nor overlap. A range's end is not in it. Its owner guards it. */
final class RangeSet {
    private final TreeMap<Long, Long> ends = new TreeMap<>();

    void add(long from, long to) {
        if (from >= to) {
            return;
        }
        Map.Entry<Long, Long> before = ends.floorEntry(from);
        long start = before != null && before.getValue() >= from ? before.getKey() : from;
        long end = to;
        for (Map.Entry<Long, Long> next = ends.ceilingEntry(start);
                next != null && next.getKey() <= end;
                next = ends.ceilingEntry(start)) {
            end = Math.max(end, next.getValue());
            ends.remove(next.getKey());
        }
        ends.put(start, end);
    }

    void remove(long from, long to) {
        for (Map.Entry<Long, Long> last = ends.isEmpty() ? null : ends.lowerEntry(to);
                from < to && last != null && last.getValue() > from;
                last = ends.lowerEntry(to)) {
            ends.remove(last.getKey());
            add(last.getKey(), from);
            add(to, last.getValue());
        }
    }

    /** Returns the end of the range that holds an offset; or that offset, if none does. */
    long endOfRun(long offset) {
        Map.Entry<Long, Long> range = ends.isEmpty() ? null : ends.floorEntry(offset);
        return range == null ? offset : Math.max(offset, range.getValue());
    }

    /** Returns the start of the first range that begins at or after an offset, or the largest long. */
    long nextStart(long offset) {
        return Objects.requireNonNullElse(ends.ceilingKey(offset), Long.MAX_VALUE);
    }

    boolean isEmpty() {
        return ends.isEmpty();
    }

    int size() {
        return ends.size();
    }
}
