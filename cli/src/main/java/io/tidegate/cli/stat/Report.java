package io.tidegate.cli.stat;

import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.Units;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** One look at a process, as text for people. What is wrong comes last, where a long table cannot scroll it away. */
final class Report {
    private static final int FINDINGS_SHOWN = 5;
    private static final int PUBLISHERS_SHOWN = 3;

    private final Look look;
    private final Statistics now;
    private final boolean rates;

    private record Finding(Lag lag, String stream, SubscriberStatistics subscriber) {}

    Report(Look look, boolean rates) {
        this.look = look;
        this.now = look.now();
        this.rates = rates;
    }

    List<String> lines() {
        List<String> lines = new ArrayList<>();
        lines.add(now.name() + " at " + now.takenAt().truncatedTo(ChronoUnit.SECONDS) + ", up " + time(now.uptime()));
        lines.addAll(connections());
        lines.addAll(publications());
        lines.addAll(subscriptions());
        lines.add("");
        now.publications().stream()
                .filter(publication -> !publication.log().isEmpty())
                .forEach(publication -> lines.add("Log       " + publication.stream() + " in " + publication.log()
                        + ", stored up to event " + number(publication.stored())
                        + (publication.waitingForLog() ? "; submitters wait for the disk" : "")));
        lines.addAll(pulls());
        lines.add("Memory    send " + share(now.sendMemoryUsed(), now.sendMemoryCap()) + ", receive "
                + share(now.receiveMemoryUsed(), now.receiveMemoryCap())
                + (now.replayMemoryUsed() == 0
                        ? ""
                        : ", replay " + share(now.replayMemoryUsed(), now.sendMemoryCap())));
        List<String> findings = findings();
        if (!findings.isEmpty()) {
            lines.add("");
            lines.addAll(findings);
        }
        return lines;
    }

    private List<String> connections() {
        var table = new Table("PEER", "TRANSPORT", "ADDRESS");
        now.connections().forEach(peer -> table.add(peer.name(), peer.transport(), peer.address()));
        return table.lines();
    }

    private List<String> publications() {
        var table = new Table(
                "PUBLICATION",
                "SUBSCRIBER",
                "POLICY",
                ">SUBMITTED",
                ">DELIVERED",
                ">PER SECOND",
                ">FILTERED",
                ">UNEVALUATED",
                ">FAILED",
                ">DROPPED",
                ">QUEUED",
                ">BACKLOG",
                "STATE");
        for (Look.Change<Statistics.OfPublication> publication : look.publications()) {
            String stream = publication.now().stream() + (publication.now().ended() ? " (ended)" : "");
            if (publication.now().subscribers().isEmpty()) {
                table.add(
                        stream, "none", "", number(publication.now().submitted()), "", "", "", "", "", "", "", "", "");
            }
            for (Look.Change<SubscriberStatistics> change : Look.subscribers(publication)) {
                SubscriberStatistics subscriber = change.now();
                table.add(
                        stream,
                        subscriber.name(),
                        subscriber.delivery().equals("at-least-once") ? subscriber.delivery() : subscriber.overflow(),
                        number(subscriber.submitted()),
                        number(subscriber.delivered()),
                        rate(change, SubscriberStatistics::delivered),
                        subscriber.filtered() == 0 ? "" : number(subscriber.filtered()),
                        subscriber.unevaluated() == 0 ? "" : number(subscriber.unevaluated()),
                        subscriber.failed() == 0 ? "" : number(subscriber.failed()),
                        number(subscriber.dropped()),
                        number(subscriber.queued()),
                        Units.formatSize(subscriber.backlogBytes()),
                        Lag.of(change, now.holdingPulls()).word);
            }
        }
        return table.lines();
    }

    private List<String> subscriptions() {
        var table = new Table(
                "SUBSCRIPTION",
                ">RECEIVED",
                ">HANDLED",
                ">PER SECOND",
                ">FAILED",
                ">MISSED",
                ">QUEUED",
                ">BUSY",
                "PUBLISHERS");
        for (Look.Change<Statistics.OfSubscription> change : look.subscriptions()) {
            Statistics.OfSubscription subscription = change.now();
            List<String> publishers = subscription.publishers();
            int more = publishers.size() - PUBLISHERS_SHOWN;
            String names = publishers.stream().limit(PUBLISHERS_SHOWN).collect(Collectors.joining(", "));
            table.add(
                    subscription.stream()
                            + (subscription.subscriber().isEmpty() ? "" : " as " + subscription.subscriber()),
                    number(subscription.received()),
                    number(subscription.handled()),
                    rate(change, Statistics.OfSubscription::handled),
                    subscription.failed() == 0 ? "" : number(subscription.failed()),
                    number(subscription.missed()),
                    number(subscription.queued()),
                    look.busyPercent(change).stream()
                            .mapToObj(percent -> percent + "%")
                            .findAny()
                            .orElse(""),
                    publishers.isEmpty() ? "none" : names + (more > 0 ? " and " + number(more) + " more" : ""));
        }
        return table.lines();
    }

    private List<String> pulls() {
        Statistics.OfPulls pulls = now.pulls();
        List<String> lines = new ArrayList<>();
        if (!pulls.schedule().isEmpty()) {
            lines.add("Schedule  " + pulls.schedule()
                    + pulls.nextWindow()
                            .map(wait -> wait.isZero() ? "; the window is open" : "; next window in " + time(wait))
                            .orElse(""));
        }
        if (pulls.pulledEvents() > 0 || pulls.waiting() > 0 || pulls.failures() > 0) {
            OptionalLong rate = rates ? look.rate(look.pulls(), Statistics.OfPulls::pulledBytes) : OptionalLong.empty();
            lines.add("Pulls     " + number(pulls.pulledEvents()) + " done (" + Units.formatSize(pulls.pulledBytes())
                    + (rate.isPresent() ? ", " + Units.formatSize(rate.getAsLong()) + "/s" : "") + "), "
                    + number(pulls.waiting()) + " waiting (" + Units.formatSize(pulls.backlogBytes()) + "), "
                    + count(pulls.chunksInFlight(), "chunk") + " in flight, " + number(pulls.failures()) + " failed");
        }
        return lines;
    }

    private List<String> findings() {
        List<Finding> all = look.publications().stream()
                .flatMap(publication -> Look.subscribers(publication).stream()
                        .map(change -> new Finding(
                                Lag.of(change, now.holdingPulls()), publication.now().stream(), change.now())))
                .toList();
        List<Finding> lagging = all.stream()
                .filter(finding -> finding.lag != Lag.NONE)
                .sorted(Comparator.comparing((Finding finding) -> !finding.subscriber.holdingUp())
                        .thenComparing(finding -> finding.lag == Lag.WINDOW)
                        .thenComparing(Finding::lag)
                        .thenComparingLong(finding -> -finding.subscriber.backlogBytes()))
                .toList();
        List<String> lines = new ArrayList<>();
        lagging.stream()
                .limit(FINDINGS_SHOWN)
                .forEach(found -> lines.add(found.lag.describe(found.stream, found.subscriber, look.interval())));
        if (lagging.size() > FINDINGS_SHOWN) {
            lines.add("The table marks " + number(lagging.size() - FINDINGS_SHOWN) + " more.");
        } else if (lagging.isEmpty() && !all.isEmpty()) {
            lines.add("No subscriber lags.");
        }
        if (now.holdingPulls()) {
            lines.add("This process has stopped all pulls from it (holdPulls).");
        }
        if (now.pulls().holdingPublishers() > 0) {
            lines.add("Pulls are held by " + count(now.pulls().holdingPublishers(), "publisher") + " (holdPulls).");
        }
        now.pulls().shortfall().ifPresent(text -> lines.add("Warning: " + text + "."));
        return lines;
    }

    private <T> String rate(Look.Change<T> row, ToLongFunction<T> count) {
        OptionalLong rate = look.rate(row, count);
        return !rates ? "" : rate.isPresent() ? number(rate.getAsLong()) : "-";
    }

    private static String share(long used, long cap) {
        return Units.formatSize(used) + " of " + Units.formatSize(cap);
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    static String time(Duration time) {
        return Units.formatDuration(time.truncatedTo(time.toSeconds() < 10 ? ChronoUnit.MILLIS : ChronoUnit.SECONDS));
    }
}
