package io.tidegate.cli.trace;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import io.tidegate.cli.trace.Trace.Span;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The windows that a schedule line describes, which are more than the trace lists: it has only those that were used.
 *
 * @param phase when a period begins, less than one period after the epoch
 * @param windows counted from the beginning of a period
 */
record Periodic(long period, long phase, List<Span> windows) {
    private static final Duration LONGEST = Duration.ofDays(366);
    private static final Key<Long> PERIOD = Key.of("pull.period", Periodic::nanos);
    private static final Key<List<Span>> WINDOWS =
            Key.of("pull.windows", Periodic::window).list();
    private static final Key<Long> BASE = Key.of("pull.base", Periodic::instant).withDefault(0L);

    /** Returns nothing for a schedule that is always open, or that follows the time of day. */
    static Optional<Periodic> of(AttrList settings) {
        if (!settings.has(PERIOD) || !settings.has(WINDOWS)) {
            return Optional.empty();
        }
        long period = settings.get(PERIOD);
        if (period == 0) {
            throw new AttrException("pull.period must be more than 0");
        }
        return Optional.of(new Periodic(period, Math.floorMod(settings.get(BASE), period), settings.get(WINDOWS)));
    }

    /** Adds the windows inside {@code view}. Where periods are no longer than {@code grain}, one span stands for all. */
    void addTo(Spans spans, Span view, long grain) {
        if (period <= grain) {
            spans.add(view.start(), view.end());
            return;
        }
        for (long begin = view.start() - Math.floorMod(view.start() - phase, period);
                begin < view.end();
                begin += period) {
            for (Span window : windows) {
                long start = Math.max(view.start(), begin + window.start());
                long end = Math.min(view.end(), begin + window.end());
                if (start < end) {
                    spans.add(start, end);
                }
            }
        }
    }

    private static Span window(String text) {
        int dots = text.indexOf("..");
        if (dots < 0) {
            throw new AttrException("expected a window such as 0ms..200ms");
        }
        return new Span(nanos(text.substring(0, dots)), nanos(text.substring(dots + 2)));
    }

    private static long nanos(String text) {
        Duration duration = Units.parseDuration(text.strip());
        if (duration.compareTo(LONGEST) > 0) {
            throw new AttrException("expected at most " + Units.formatDuration(LONGEST));
        }
        return duration.toNanos();
    }

    private static long instant(String text) {
        try {
            return Duration.between(Instant.EPOCH, Instant.parse(text)).toNanos();
        } catch (DateTimeException | ArithmeticException e) {
            throw new AttrException("expected an instant such as 2030-01-31T22:00:00Z, within 292 years of 1970");
        }
    }
}
