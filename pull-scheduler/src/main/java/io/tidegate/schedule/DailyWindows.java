package io.tidegate.schedule;

import io.tidegate.attr.AttrException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Windows at times of day in a zone. A time that daylight saving skips counts as the moment of the change, and one
 * that it repeats as the first of the two. Immutable.
 */
final class DailyWindows implements Windows {
    static final long DAY = TimeUnit.DAYS.toNanos(1);

    /** From yesterday, whose window may still be open, to beyond a day on which a change skips the only window. */
    private static final int DAYS_AHEAD = 4;

    private final List<Window> windows;
    private final ZoneId zone;

    /** A window that crosses midnight ends beyond {@link #DAY}. */
    DailyWindows(List<Window> given, ZoneId zone) {
        this.zone = zone;
        windows = given.stream().sorted(Comparator.comparingLong(Window::start)).toList();
        for (int i = 0; i < windows.size(); i++) {
            Window next = windows.get((i + 1) % windows.size());
            if (windows.get(i).end() > next.start() + (i + 1 == windows.size() ? DAY : 0)) {
                throw new AttrException("in pull.windows, " + windows.get(i) + " and " + next + " overlap");
            }
        }
    }

    boolean isAlwaysOpen() {
        return windows.stream().mapToLong(Window::length).sum() == DAY;
    }

    @Override
    public Span atOrAfter(long wall) {
        LocalDate today = LocalDate.ofInstant(Instant.EPOCH.plusNanos(wall), zone);
        List<Span> spans = new ArrayList<>();
        for (int day = -2; day < DAYS_AHEAD; day++) {
            LocalDateTime midnight = today.plusDays(day).atStartOfDay();
            for (Window window : windows) {
                long opens = wall(midnight.plusNanos(window.start()));
                long shuts = wall(midnight.plusNanos(window.end()));
                if (!spans.isEmpty() && spans.get(spans.size() - 1).shuts() == opens) {
                    opens = spans.remove(spans.size() - 1).opens();
                }
                if (opens < shuts) {
                    spans.add(new Span(opens, shuts));
                }
            }
        }
        return spans.stream().filter(span -> span.shuts() > wall).findFirst().orElseThrow();
    }

    private long wall(LocalDateTime time) {
        ZoneOffsetTransition change = zone.getRules().getTransition(time);
        Instant instant = change != null && change.isGap()
                ? change.getInstant()
                : time.atZone(zone).toInstant();
        return TimeUnit.SECONDS.toNanos(instant.getEpochSecond());
    }
}
