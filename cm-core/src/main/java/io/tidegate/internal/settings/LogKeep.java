package io.tidegate.internal.settings;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.Units;
import java.util.concurrent.TimeUnit;

/** The limits on what a log keeps: a size, and an age in microseconds. Immutable. */
public record LogKeep(long bytes, long micros) {
    public static final LogKeep EVERYTHING = new LogKeep(Long.MAX_VALUE, Long.MAX_VALUE);

    /** Reads one limit. A size is known by its unit, as a bare number might be meant as a count. */
    static LogKeep parse(String text) {
        String limit = text.strip();
        if (limit.equals("forever")) {
            return EVERYTHING;
        }
        try {
            LogKeep keep = limit.endsWith("B")
                    ? new LogKeep(Units.parseSize(limit), Long.MAX_VALUE)
                    : new LogKeep(Long.MAX_VALUE, TimeUnit.MICROSECONDS.convert(Units.parseDuration(limit)));
            if (keep.bytes > 0 && keep.micros > 0) {
                return keep;
            }
        } catch (AttrException neither) {
            // The message below names both kinds.
        }
        throw new AttrException("expected a size or an age above zero, or both, as in 10GiB, 7d or 10GiB|7d");
    }

    /** Returns the stricter of each limit. */
    public LogKeep and(LogKeep other) {
        return new LogKeep(Math.min(bytes, other.bytes), Math.min(micros, other.micros));
    }
}
