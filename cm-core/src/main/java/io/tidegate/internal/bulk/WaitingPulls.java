package io.tidegate.internal.bulk;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.LoopScheduler;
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
final class WaitingPulls {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);
    private static final long LONGEST_LOOK_NANOS = 1_000_000_000;
    private static final long WARNING_GAP_NANOS = 60_000_000_000L;

    private final LoopScheduler loop;
    private final Timer edge;
    private final BooleanSupplier hasPolicies;
    private final BooleanSupplier isScheduleTheLimit;
    private final Map<ConnectionTransfers, Integer> waiting = new HashMap<>();
    private final Backlog backlog = new Backlog();
    private Schedule schedule;

    /** When the window opens, while events are waiting for that; otherwise 0. */
    private volatile long opens;

    private @Nullable String shortfall;
    private long warnedAt;

    /** {@code isScheduleTheLimit} tells whether any pull has its memory, and waits only for the schedule. */
    WaitingPulls(
            LoopScheduler loop, Schedule schedule, BooleanSupplier hasPolicies, BooleanSupplier isScheduleTheLimit) {
        this.loop = loop;
        this.warnedAt = loop.now() - WARNING_GAP_NANOS;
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

    void tell(ConnectionTransfers connection) {
        boolean scheduled = schedule.restricts() || hasPolicies.getAsBoolean();
        connection.tellSchedule(scheduled, waiting.containsKey(connection) ? opens : 0);
    }

    void announced(ConnectionTransfers connection, long bytes) {
        waiting.merge(connection, 1, Integer::sum);
        backlog.arrived(bytes);
        if (!edge.isSet()) {
            followWindow();
        }
        tell(connection);
    }

    void ended(ConnectionTransfers connection, long bytes) {
        waiting.computeIfPresent(connection, (unused, count) -> count == 1 ? null : count - 1);
        backlog.left(bytes);
        shortfall = waiting.isEmpty() ? null : shortfall;
        tell(connection);
    }

    /** Returns whether events are waiting for a window to open. From any thread. */
    boolean isShut() {
        return opens != 0;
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
            long now = loop.now();
            shortfall = backlog.review(now).map(WaitingPulls::describe).orElse(null);
            if (shortfall != null && now - warnedAt >= WARNING_GAP_NANOS) {
                warnedAt = now;
                LOG.warn("{}", shortfall);
            }
        }
    }

    private void followWindow() {
        long now = PullTrace.now();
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
