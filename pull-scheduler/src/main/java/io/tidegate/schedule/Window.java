package io.tidegate.schedule;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.Units;
import java.time.Duration;

/** One window as a user writes it, in nanoseconds from the start of the period. The end is not included. */
record Window(long start, long end) {
    static Window parse(String text) {
        int dots = text.indexOf("..");
        if (dots < 0) {
            throw new AttrException("'" + text + "' is not a window; expected START..END, such as 0ms..200ms");
        }
        long start = Units.parseDuration(text.substring(0, dots)).toNanos();
        long end = Units.parseDuration(text.substring(dots + 2)).toNanos();
        if (end == start) {
            throw new AttrException("the window " + text + " is empty; it must end after it starts");
        }
        if (end < start) {
            throw new AttrException("the window " + text + " ends before it starts; to cross the end of the period,"
                    + " write one window that ends there and one that starts at 0");
        }
        return new Window(start, end);
    }

    long length() {
        return end - start;
    }

    @Override
    public String toString() {
        return Units.formatDuration(Duration.ofNanos(start)) + ".." + Units.formatDuration(Duration.ofNanos(end));
    }
}
