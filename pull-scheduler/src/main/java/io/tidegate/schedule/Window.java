package io.tidegate.schedule;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.Units;
import java.time.Duration;
import java.time.LocalTime;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One window as a user writes it, in nanoseconds from the start of the period or the day. The end is not included. */
record Window(long start, long end, boolean daily) {
    private static final Pattern TIME = Pattern.compile("([01]?\\d|2[0-4]):([0-5]\\d)(?::([0-5]\\d))?");

    Window(long start, long end) {
        this(start, end, false);
    }

    static Window parse(String text) {
        int dots = text.indexOf("..");
        if (dots < 0) {
            throw new AttrException("'" + text + "' is not a window; expected START..END, such as 0ms..200ms");
        }
        if (text.contains(":")) {
            return parseDaily(text, timeOfDay(text.substring(0, dots)), timeOfDay(text.substring(dots + 2)));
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

    private static Window parseDaily(String text, long start, long end) {
        if (start == end || (start == DailyWindows.DAY && end == 0)) {
            throw new AttrException("the window " + text + " is empty; it must end after it starts");
        }
        long from = start % DailyWindows.DAY;
        return new Window(from, end > from ? end : end + DailyWindows.DAY, true);
    }

    private static long timeOfDay(String text) {
        Matcher time = TIME.matcher(text.strip());
        long seconds = !time.matches()
                ? Long.MAX_VALUE
                : Long.parseLong(time.group(1)) * 3600
                        + Long.parseLong(time.group(2)) * 60
                        + (time.group(3) == null ? 0 : Long.parseLong(time.group(3)));
        if (seconds > TimeUnit.DAYS.toSeconds(1)) {
            throw new AttrException("'" + text + "' is not a time of day; expected 00:00 to 24:00, as in 22:00..06:00");
        }
        return TimeUnit.SECONDS.toNanos(seconds);
    }

    long length() {
        return end - start;
    }

    @Override
    public String toString() {
        if (daily) {
            return LocalTime.MIDNIGHT.plusNanos(start) + ".." + LocalTime.MIDNIGHT.plusNanos(end);
        }
        return Units.formatDuration(Duration.ofNanos(start)) + ".." + Units.formatDuration(Duration.ofNanos(end));
    }
}
