package io.tidegate.internal.statistics;

import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The statistics of a manager. Immutable.
 *
 * <p>The components of these records are the one definition of the frames, the JSON and the JMX attributes, through
 * {@link Field}. So a component may be added, but never renamed.
 */
public record Figures(
        String name,
        String id,
        long takenAtMillis,
        long uptimeNanos,
        long sendMemoryUsed,
        long sendMemoryCap,
        long receiveMemoryUsed,
        long receiveMemoryCap,
        long replayMemoryUsed,
        boolean holdingPulls,
        List<OfConnection> connections,
        List<OfPublication> publications,
        List<OfSubscription> subscriptions,
        OfPulls pulls)
        implements Statistics {
    /** The record behind each interface. */
    static final Map<Class<?>, Class<?>> RECORDS = Map.of(
            OfConnection.class, ConnectionRow.class,
            OfPublication.class, PublicationRow.class,
            SubscriberStatistics.class, SubscriberRow.class,
            OfSubscription.class, SubscriptionRow.class,
            OfPulls.class, PullsRow.class);

    @Override
    public Instant takenAt() {
        return Instant.ofEpochMilli(takenAtMillis);
    }

    @Override
    public Duration uptime() {
        return Duration.ofNanos(uptimeNanos);
    }

    @Override
    public String toJson() {
        return JsonForm.of(this);
    }

    public record ConnectionRow(String name, String id, String address, String transport) implements OfConnection {}

    public record PublicationRow(
            String stream,
            long submitted,
            boolean ended,
            String log,
            long stored,
            boolean waitingForLog,
            List<SubscriberStatistics> subscribers)
            implements OfPublication {}

    public record SubscriberRow(
            String name,
            long submitted,
            long delivered,
            long failed,
            long filtered,
            long unevaluated,
            long dropped,
            long queued,
            long backlogBytes,
            long queueLimit,
            String overflow,
            String delivery,
            boolean away,
            boolean holdingUp,
            boolean waitingForWindow,
            List<String> peers)
            implements SubscriberStatistics {
        /** Returns the account of a place in a log that nobody has. */
        public static SubscriberRow absent(String name, long waiting) {
            return new SubscriberRow(
                    name,
                    waiting,
                    0,
                    0,
                    0,
                    0,
                    0,
                    waiting,
                    0,
                    0,
                    "block",
                    "at-least-once",
                    true,
                    false,
                    false,
                    List.of());
        }
    }

    public record SubscriptionRow(
            String stream,
            String subscriber,
            long received,
            long handled,
            long failed,
            long missed,
            long queued,
            long evaluated,
            long unevaluated,
            long handlerNanos,
            List<String> publishers)
            implements OfSubscription {
        @Override
        public Duration handlerTime() {
            return Duration.ofNanos(handlerNanos);
        }
    }

    public record PullsRow(
            String schedule,
            Optional<Long> nextWindowNanos,
            Optional<String> shortfall,
            long waiting,
            long backlogBytes,
            long chunksInFlight,
            long holdingPublishers,
            long pulledEvents,
            long pulledBytes,
            long failures,
            long windowNanos,
            long pullNanos)
            implements OfPulls {
        @Override
        public Duration windowTime() {
            return Duration.ofNanos(windowNanos);
        }

        @Override
        public Duration pullTime() {
            return Duration.ofNanos(pullNanos);
        }

        @Override
        public Optional<Duration> nextWindow() {
            return nextWindowNanos.map(Duration::ofNanos);
        }
    }
}
