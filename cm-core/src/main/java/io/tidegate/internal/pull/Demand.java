package io.tidegate.internal.pull;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.schedule.Backlog;
import io.tidegate.schedule.Schedule;
import io.tidegate.schedule.Span;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The events that are announced and not yet pulled. It tells each peer that has some when the window shuts and opens,
 * so that the peer's deadlines can stand still, and warns when the schedule is too narrow. It belongs to the loop.
 */
final class Demand {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);
    private static final long LONGEST_LOOK_NANOS = 1_000_000_000;
    private static final long WARNING_GAP_NANOS = 60_000_000_000L;

    private final Timer edge;
    private final BooleanSupplier hasPolicies;
    private final BooleanSupplier isScheduleTheLimit;
    private final Map<Session, Integer> waiting = new HashMap<>();
    private final Backlog backlog = new Backlog();
    private Schedule schedule;

    /** When the window opens, while events are waiting for that; otherwise 0. */
    private long opens;

    private @Nullable String shortfall;
    private long warnedAt = System.nanoTime() - WARNING_GAP_NANOS;

    /** {@code isScheduleTheLimit} tells whether any pull has its memory, and lacks only leave to go on. */
    Demand(Loop loop, Schedule schedule, BooleanSupplier hasPolicies, BooleanSupplier isScheduleTheLimit) {
        this.schedule = schedule;
        this.hasPolicies = hasPolicies;
        this.isScheduleTheLimit = isScheduleTheLimit;
        this.edge = loop.timer(this::look);
    }

    void replace(Schedule replacement) {
        schedule = replacement;
        shortfall = null;
        followWindow();
    }

    void tell(Session session) {
        boolean scheduled = schedule.restricts() || hasPolicies.getAsBoolean();
        session.tellSchedule(scheduled, waiting.containsKey(session) ? opens : 0, Trace::now);
    }

    void announced(Session session, long bytes) {
        waiting.merge(session, 1, Integer::sum);
        backlog.arrived(bytes);
        if (!edge.isSet()) {
            followWindow();
        }
        tell(session);
    }

    void ended(Session session, long bytes) {
        waiting.computeIfPresent(session, (unused, count) -> count == 1 ? null : count - 1);
        backlog.left(bytes);
        shortfall = waiting.isEmpty() ? null : shortfall;
        tell(session);
    }

    long events() {
        return waiting.values().stream().mapToLong(Integer::longValue).sum();
    }

    long bytes() {
        return backlog.bytes();
    }

    Optional<String> shortfall() {
        return Optional.ofNullable(shortfall);
    }

    private void look() {
        boolean wasOpen = opens == 0;
        followWindow();
        boolean windowEnded = wasOpen && opens != 0;
        if ((windowEnded || schedule.windowAtOrAfter(0) == null) && isScheduleTheLimit.getAsBoolean()) {
            long now = System.nanoTime();
            shortfall = backlog.review(now).map(Demand::describe).orElse(null);
            if (shortfall != null && now - warnedAt >= WARNING_GAP_NANOS) {
                warnedAt = now;
                LOG.warn("{}", shortfall);
            }
        }
    }

    private void followWindow() {
        long now = Trace.now();
        Span window = waiting.isEmpty() ? null : schedule.windowAtOrAfter(now);
        long before = opens;
        opens = window != null && window.opens() > now ? window.opens() : 0;
        if (opens != before) {
            waiting.keySet().forEach(this::tell);
        }
        if (window != null) {
            edge.set(Math.min((opens != 0 ? opens : window.shuts()) - now, LONGEST_LOOK_NANOS));
        } else if (!waiting.isEmpty() && schedule.limitsRate()) {
            edge.set(LONGEST_LOOK_NANOS);
        }
    }

    private static String describe(Backlog.Shortfall found) {
        return "the pull schedule is too narrow: " + Units.formatSize(found.backlog()) + " is waiting, with "
                + Units.formatSize((long) found.incoming()) + "/s announced and "
                + (found.pulled() == 0 ? "no event completed" : Units.formatSize((long) found.pulled()) + "/s pulled")
                + ", so publishers are held back; widen pull.windows or raise pull.rate";
    }
}
