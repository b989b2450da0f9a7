package io.tidegate.schedule;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeParseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A receiver's rules for when, and in what pieces, it pulls. Immutable, and so safe to share between threads. */
public final class Schedule {
    /** Keeps every sum of a wall-clock time and a few periods far from overflow. */
    private static final Duration LONGEST_PERIOD = Duration.ofDays(366);

    private static final Key<Duration> PERIOD = Key.of("pull.period", Schedule::parsePeriod);
    private static final Key<List<Window>> WINDOWS =
            Key.of("pull.windows", Window::parse).list();
    private static final Key<Instant> BASE =
            Key.of("pull.base", Schedule::parseBase).withDefault(Instant.EPOCH);
    private static final Key<Long> CHUNK =
            Key.of("pull.chunk", Schedule::parseChunk).withDefault(Long.MAX_VALUE);

    private static final Key<ZoneId> ZONE = Key.of("pull.zone", Schedule::parseZone);
    private static final Key<Long> RATE = Key.of("pull.rate", text -> parseChunk(text.replaceFirst("/s$", "")))
            .withDefault(Long.MAX_VALUE);
    private static final Key<Long> CONCURRENCY =
            Key.integer("pull.concurrency", 1, Integer.MAX_VALUE).withDefault((long) Integer.MAX_VALUE);
    private static final Key<Order> ORDER =
            Key.choice("pull.order", Order.class).withDefault(Order.FAIR);

    private static final Key<Boolean> YIELD = Key.bool("pull.yield").withDefault(false);

    /** The attributes that {@link #from} reads. */
    public static final List<Key<?>> KEYS =
            List.of(PERIOD, WINDOWS, BASE, ZONE, CHUNK, RATE, CONCURRENCY, ORDER, YIELD);

    final long rate;
    final long concurrency;
    final Order order;
    final boolean yields;

    private final String text;
    private final @Nullable Windows windows;
    private final long largestChunk;

    private Schedule(AttrList attributes) {
        windows = readWindows(attributes);
        rate = attributes.get(RATE);
        concurrency = attributes.get(CONCURRENCY);
        order = attributes.get(ORDER);
        yields = attributes.get(YIELD);
        largestChunk = Math.min(attributes.get(CHUNK), Pacer.largestChunk(rate));
        AttrList given = AttrList.empty();
        for (Key<?> key : KEYS) {
            given = attributes.has(key)
                    ? given.with(key.name(), attributes.value(key.name()).orElseThrow())
                    : given;
        }
        text = given.toString();
    }

    /**
     * Reads a schedule from the attributes in {@link #KEYS}, and ignores all others. Windows that touch act as one, also
     * across the end of the period.
     *
     * @throws AttrException if a value is bad, or the values do not fit together
     */
    public static Schedule from(AttrList attributes) {
        return new Schedule(attributes);
    }

    /** Tells whether this schedule ever delays or splits a pull. */
    public boolean restricts() {
        return windows != null || largestChunk != Long.MAX_VALUE || isShared();
    }

    /** Tells whether there is a {@code pull.rate}. */
    public boolean limitsRate() {
        return rate != Long.MAX_VALUE;
    }

    /** Returns the attributes that it was read from. */
    @Override
    public String toString() {
        return text;
    }

    /** Tells whether all lanes draw on one allowance, and so must take turns. */
    boolean isShared() {
        return limitsRate() || yields || concurrency != Integer.MAX_VALUE;
    }

    /** Returns the window that holds this wall-clock time, or else the next; or null if pulls may start at any time. */
    public @Nullable Span windowAtOrAfter(long wall) {
        return windows == null ? null : windows.atOrAfter(wall);
    }

    /** Returns null if pulls may start at any time. */
    @Nullable
    Windows windows() {
        return windows;
    }

    long largestChunk() {
        return largestChunk;
    }

    private static @Nullable Windows readWindows(AttrList attributes) {
        if (!attributes.has(WINDOWS)) {
            for (Key<?> key : List.of(PERIOD, BASE, ZONE)) {
                if (attributes.has(key)) {
                    throw new AttrException(key.name() + " needs pull.windows, such as pull.windows=0ms..200ms");
                }
            }
            return null;
        }
        List<Window> given = attributes.get(WINDOWS);
        if (given.isEmpty()) {
            throw new AttrException("pull.windows is empty, so nothing could ever be pulled; give a window such as"
                    + " 0ms..200ms, or leave it out to pull at any time");
        }
        if (given.stream().anyMatch(Window::daily)) {
            return readDaily(attributes, given);
        }
        if (attributes.has(ZONE)) {
            throw new AttrException("pull.zone goes with times of day, such as pull.windows=22:00..06:00");
        }
        if (!attributes.has(PERIOD)) {
            throw new AttrException(
                    "pull.windows needs pull.period to say how often they repeat, such as pull.period=1s");
        }
        var periodic = new PeriodicWindows(attributes.get(PERIOD), given, attributes.get(BASE));
        return periodic.isAlwaysOpen() ? null : periodic;
    }

    private static @Nullable Windows readDaily(AttrList attributes, List<Window> given) {
        if (attributes.has(PERIOD) || attributes.has(BASE) || !given.stream().allMatch(Window::daily)) {
            throw new AttrException(
                    "times of day in pull.windows repeat daily, and do not mix with pull.period, pull.base"
                            + " or windows such as 0ms..200ms");
        }
        var daily = new DailyWindows(given, attributes.find(ZONE).orElseGet(ZoneId::systemDefault));
        return daily.isAlwaysOpen() ? null : daily;
    }

    private static ZoneId parseZone(String text) {
        try {
            return ZoneId.of(text);
        } catch (DateTimeException e) {
            throw new AttrException("expected a zone such as Europe/Paris, UTC or +02:00");
        }
    }

    private static Duration parsePeriod(String text) {
        Duration period = Units.parseDuration(text);
        if (period.isZero() || period.compareTo(LONGEST_PERIOD) > 0) {
            throw new AttrException("expected more than 0 and at most " + Units.formatDuration(LONGEST_PERIOD));
        }
        return period;
    }

    private static Instant parseBase(String text) {
        try {
            return Instant.parse(text);
        } catch (DateTimeParseException e) {
            throw new AttrException("expected an instant such as 2030-01-31T22:00:00Z");
        }
    }

    private static long parseChunk(String text) {
        long bytes = Units.parseSize(text);
        if (bytes == 0) {
            throw new AttrException("expected at least one byte, such as 1MiB");
        }
        return bytes;
    }
}
