package io.tidegate.schedule;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.Units;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Windows that repeat with a fixed period. Immutable. */
final class PeriodicWindows implements Windows {
    private final long period;
    private final long phase;
    private final long openPerPeriod;

    /** In order, with a gap between any two, even across the end of the period. The first starts at 0. */
    private final List<Window> windows;

    PeriodicWindows(Duration period, List<Window> given, Instant base) {
        this.period = period.toNanos();
        List<Window> joined = join(given, period);
        Window last = joined.get(joined.size() - 1);
        if (joined.size() > 1 && joined.get(0).start() == 0 && last.end() == this.period) {
            joined.remove(joined.size() - 1);
            joined.set(0, new Window(-last.length(), joined.get(0).end()));
        }
        // Counting from the first opening means that no window straddles two periods.
        long shift = joined.get(0).start();
        this.windows = joined.stream()
                .map(window -> new Window(window.start() - shift, window.end() - shift))
                .toList();
        this.openPerPeriod = windows.stream().mapToLong(Window::length).sum();
        this.phase = BigInteger.valueOf(base.getEpochSecond())
                .multiply(BigInteger.valueOf(1_000_000_000))
                .add(BigInteger.valueOf(base.getNano() + shift))
                .mod(BigInteger.valueOf(this.period))
                .longValueExact();
    }

    boolean isAlwaysOpen() {
        return openPerPeriod == period;
    }

    @Override
    public Span atOrAfter(long wall) {
        long offset = offsetOf(wall);
        long origin = wall - offset;
        for (Window window : windows) {
            if (offset < window.end()) {
                return new Span(origin + window.start(), origin + window.end());
            }
        }
        return new Span(origin + period, origin + period + windows.get(0).end());
    }

    private long offsetOf(long wall) {
        return Math.floorMod(wall - phase, period);
    }

    private static List<Window> join(List<Window> given, Duration period) {
        List<Window> sorted = new ArrayList<>(given);
        sorted.sort(Comparator.comparingLong(Window::start));
        List<Window> joined = new ArrayList<>();
        Window previous = null;
        for (Window window : sorted) {
            if (window.end() > period.toNanos()) {
                throw new AttrException("pull.windows: " + window + " goes beyond the period of "
                        + Units.formatDuration(period) + "; shorten the window or raise pull.period");
            }
            if (previous != null && window.start() < previous.end()) {
                throw new AttrException(
                        "pull.windows: " + previous + " and " + window + " overlap; write them as one window");
            }
            boolean adjacent = previous != null && window.start() == previous.end();
            long start = adjacent ? joined.remove(joined.size() - 1).start() : window.start();
            joined.add(new Window(start, window.end()));
            previous = window;
        }
        return joined;
    }
}
