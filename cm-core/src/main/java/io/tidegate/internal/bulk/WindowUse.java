package io.tidegate.internal.bulk;

import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Span;
import java.util.Objects;

/** Adds up how long windows have been open, and how long chunks have been in flight. The coordinator's lock guards it. */
final class WindowUse {
    /** After so many windows, the rest of a long time is taken to be like them. */
    private static final int WINDOWS_COUNTED = 10_000;

    private long countedTo;
    private long open;
    private long busySince;
    private long busy;

    /** Times are the wall clock's, in nanoseconds. */
    WindowUse(long now) {
        countedTo = now;
    }

    /** The first chunk is in flight. */
    void began(long now) {
        busySince = now;
    }

    /** The last has landed. */
    void ended(long now) {
        busy += Math.max(0, now - busySince);
    }

    long busyNanos(long now, boolean inFlight) {
        return busy + (inFlight ? Math.max(0, now - busySince) : 0);
    }

    /** Counts up to now by a schedule, which has held since this was last called. */
    long openNanos(Schedule schedule, long now) {
        long counted = 0;
        long at = countedTo;
        for (int i = 0; at < now && i < WINDOWS_COUNTED; i++) {
            Span window = Objects.requireNonNullElse(schedule.windowAtOrAfter(at), new Span(at, now));
            long shuts = Math.min(window.shuts(), now);
            counted += Math.max(0, shuts - Math.max(window.opens(), at));
            at = shuts;
        }
        open += at >= now
                ? counted
                : (long) ((double) counted * (double) (now - countedTo) / (double) (at - countedTo));
        countedTo = now;
        return open;
    }
}
