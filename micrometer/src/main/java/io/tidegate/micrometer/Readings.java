package io.tidegate.micrometer;

import io.micrometer.core.instrument.Tags;
import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Turns a manager's statistics into the values of meters. It belongs to the thread that makes it. */
final class Readings {
    private final List<Reading> all = new ArrayList<>();

    private Readings() {}

    /** Rows of one name, such as two unnamed subscribers in one process, give one id several readings. */
    static List<Reading> of(Statistics figures, Tags common) {
        var readings = new Readings();
        readings.manager(figures, common);
        figures.publications()
                .forEach(publication -> readings.publication(publication, common.and("stream", publication.stream())));
        figures.subscriptions()
                .forEach(subscription -> readings.subscription(
                        subscription,
                        common.and("stream", subscription.stream(), "subscriber", subscription.subscriber())));
        return readings.all;
    }

    private void manager(Statistics figures, Tags tags) {
        gauge("connections", tags, figures.connections().size());
        gauge("memory.used.bytes", tags.and("pool", "send"), figures.sendMemoryUsed());
        gauge("memory.used.bytes", tags.and("pool", "receive"), figures.receiveMemoryUsed());
        gauge("memory.limit.bytes", tags.and("pool", "send"), figures.sendMemoryCap());
        gauge("memory.limit.bytes", tags.and("pool", "receive"), figures.receiveMemoryCap());
        gauge("memory.used.bytes", tags.and("pool", "replay"), figures.replayMemoryUsed());
        gauge("memory.limit.bytes", tags.and("pool", "replay"), figures.sendMemoryCap());
        Statistics.OfPulls pulls = figures.pulls();
        count("pulls.events", tags, pulls.pulledEvents());
        count("pulls.bytes", tags, pulls.pulledBytes());
        count("pulls.failures", tags, pulls.failures());
        gauge("pulls.backlog.bytes", tags, pulls.backlogBytes());
        time("pulls.busy.seconds", tags, pulls.pullTime());
        time("pulls.window.seconds", tags, pulls.windowTime());
    }

    private void publication(Statistics.OfPublication publication, Tags tags) {
        count("publication.submitted", tags, publication.submitted());
        gauge(
                "publication.subscribers",
                tags,
                publication.subscribers().stream()
                        .filter(subscriber -> !subscriber.away())
                        .count());
        if (!publication.log().isEmpty()) {
            gauge("publication.unstored", tags, publication.submitted() - publication.stored());
        }
        publication
                .subscribers()
                .forEach(subscriber -> subscriber(subscriber, tags.and("subscriber", subscriber.name())));
    }

    private void subscriber(SubscriberStatistics subscriber, Tags tags) {
        count("subscriber.delivered", tags, subscriber.delivered());
        count("subscriber.filtered", tags, subscriber.filtered());
        count("subscriber.unevaluated", tags, subscriber.unevaluated());
        count("subscriber.dropped", tags, subscriber.dropped());
        count("subscriber.failed", tags, subscriber.failed());
        gauge("subscriber.lag", tags, subscriber.queued());
        gauge("subscriber.backlog.bytes", tags, subscriber.backlogBytes());
        gauge("subscriber.away", tags, subscriber.away() ? 1 : 0);
        gauge("subscriber.holding.up", tags, subscriber.holdingUp() ? 1 : 0);
        gauge("subscriber.awaiting.window", tags, subscriber.waitingForWindow() ? 1 : 0);
    }

    private void subscription(Statistics.OfSubscription subscription, Tags tags) {
        count("subscription.received", tags, subscription.received());
        count("subscription.handled", tags, subscription.handled());
        count("subscription.failed", tags, subscription.failed());
        count("subscription.missed", tags, subscription.missed());
        gauge("subscription.queued", tags, subscription.queued());
        gauge("subscription.publishers", tags, subscription.publishers().size());
        time("subscription.handler.seconds", tags, subscription.handlerTime());
    }

    private void count(String name, Tags tags, long value) {
        add(name, tags, Reading.Kind.COUNTER, (double) value);
    }

    private void time(String name, Tags tags, Duration value) {
        add(name, tags, Reading.Kind.COUNTER, (double) value.toNanos() / 1e9);
    }

    private void gauge(String name, Tags tags, long value) {
        add(name, tags, Reading.Kind.GAUGE, (double) value);
    }

    private void add(String name, Tags tags, Reading.Kind kind, double value) {
        all.add(new Reading(new Reading.Id("tidegate." + name, tags), kind, value));
    }
}
