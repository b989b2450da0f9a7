package io.tidegate.cli.stat;

import io.tidegate.Statistics;
import io.tidegate.SubscriberStatistics;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the process that holds the others up. One that lags only because its own subscribers hold it up is not to blame, so
 * the search follows the streams down to one that waits for nobody. Immutable.
 */
final class Bottleneck {
    private final Map<String, Look> looks;

    /** A subscriber that lags behind a publisher. */
    private record Drag(Look publisher, String stream, SubscriberStatistics subscriber, Lag lag) {}

    /** The looks are by identity. */
    Bottleneck(Map<String, Look> looks) {
        this.looks = looks;
    }

    /** Says in a sentence or two which it is, and why. */
    String describe() {
        List<Drag> drags = looks.values().stream()
                .flatMap(Bottleneck::dragsOn)
                .sorted(Comparator.comparing((Drag drag) -> !drag.subscriber.holdingUp())
                        .thenComparing(drag -> drag.lag == Lag.AWAY || drag.lag == Lag.WINDOW)
                        .thenComparingLong(drag -> -drag.subscriber.queued()))
                .toList();
        for (Drag drag : drags) {
            if (processesOf(drag)
                    .noneMatch(look -> dragsOn(look).anyMatch(further -> further.subscriber.holdingUp()))) {
                return blame(drag);
            }
        }
        if (!drags.isEmpty()) {
            return "Bottleneck: "
                    + String.join(
                            ", ",
                            drags.stream()
                                    .map(drag -> drag.publisher.now().name())
                                    .distinct()
                                    .toList()) + " wait for one another.";
        }
        return looks.values().stream()
                .flatMap(look ->
                        diskOf(look).map(cause -> "Bottleneck: " + look.now().name() + ". " + cause).stream())
                .findFirst()
                .orElseGet(this::describeNone);
    }

    private String describeNone() {
        return looks.values().stream()
                .flatMap(Bottleneck::lagsBehind)
                .filter(drag -> drag.subscriber.queued() > 0)
                .max(Comparator.comparingLong(drag -> drag.subscriber.queued()))
                .map(drag -> "No process that answers holds another up. "
                        + drag.lag.describe(drag.stream, drag.subscriber, drag.publisher.interval()))
                .orElse("No bottleneck among the processes that answer.");
    }

    private String blame(Drag drag) {
        List<Look> blamed = processesOf(drag).toList();
        String who = blamed.size() == 1 ? blamed.get(0).now().name() : drag.subscriber.name();
        String cause = switch (drag.lag) {
            case AWAY -> "It is away.";
            case WINDOW -> "It pulls only in its windows.";
            default -> blamed.stream().map(Bottleneck::causeIn).findFirst().orElse("It does not answer.");
        };
        return "Bottleneck: " + who + ". " + cause + " It has " + Report.count(drag.subscriber.queued(), "event")
                + " of " + drag.stream + " from " + drag.publisher.now().name() + " to go" + heldUp(drag) + ".";
    }

    /** Names the publishers that wait because of it, nearest first. */
    private String heldUp(Drag drag) {
        Set<Look> waiting = new LinkedHashSet<>();
        for (Look next = drag.subscriber.holdingUp() ? drag.publisher : null; next != null && waiting.add(next); ) {
            String id = next.now().id();
            next = looks.values().stream()
                    .filter(look -> dragsOn(look)
                            .anyMatch(other -> other.subscriber.holdingUp()
                                    && other.subscriber.peers().contains(id)))
                    .findFirst()
                    .orElse(null);
        }
        return waiting.isEmpty()
                ? ""
                : ", and holds up "
                        + String.join(
                                " and, through that, ",
                                waiting.stream().map(look -> look.now().name()).toList());
    }

    private static String causeIn(Look look) {
        return diskOf(look)
                .or(() -> look.subscriptions().stream()
                        .filter(change -> look.busyPercent(change).orElse(0) >= 50)
                        .max(Comparator.comparingLong(
                                change -> look.busyPercent(change).orElse(0)))
                        .map(change -> "Its handler of " + change.now().stream() + " is busy "
                                + look.busyPercent(change).orElse(0) + "% of the time."))
                .orElse(
                        "Its handlers have time to spare, so look at the link to it, or at whether it takes its events.");
    }

    private static Optional<String> diskOf(Look look) {
        return look.now().publications().stream()
                .filter(Statistics.OfPublication::waitingForLog)
                .map(publication -> "It waits for the disk of its log " + publication.log() + ".")
                .findFirst();
    }

    private Stream<Look> processesOf(Drag drag) {
        return drag.subscriber.peers().stream().flatMap(id -> Stream.ofNullable(looks.get(id)));
    }

    /** One that asked for drops, or is away from a log, keeps nobody from anything. */
    private static Stream<Drag> dragsOn(Look look) {
        return lagsBehind(look)
                .filter(drag -> drag.subscriber.holdingUp()
                        || (drag.lag != Lag.AWAY && drag.subscriber.overflow().equals("block")));
    }

    private static Stream<Drag> lagsBehind(Look look) {
        return look.publications().stream()
                .flatMap(publication -> Look.subscribers(publication).stream()
                        .map(change -> new Drag(
                                look,
                                publication.now().stream(),
                                change.now(),
                                Lag.of(change, look.now().holdingPulls()))))
                .filter(drag -> drag.lag != Lag.NONE);
    }
}
