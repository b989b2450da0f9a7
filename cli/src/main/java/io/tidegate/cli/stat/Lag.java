package io.tidegate.cli.stat;

import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.Units;
import java.time.Duration;

/** How a subscriber is doing, the worst first. */
enum Lag {
    AWAY("away"),
    WINDOW("awaits window"),
    HOLDING_UP("HOLDING UP"),
    DROPPING("DROPPING"),
    STALLED("STALLED"),
    BEHIND("BEHIND"),
    NONE("ok");

    /** What the table calls it. */
    final String word;

    Lag(String word) {
        this.word = word;
    }

    /** With {@code held}, the publisher has stopped its own pulls, so a queue that stands is nobody else's fault. */
    static Lag of(Look.Change<SubscriberStatistics> change, boolean held) {
        SubscriberStatistics now = change.now();
        SubscriberStatistics before = change.before();
        if (now.away()) {
            return AWAY;
        } else if (now.waitingForWindow()) {
            return WINDOW;
        } else if (now.holdingUp()) {
            return HOLDING_UP;
        } else if (now.queued() == 0) {
            return NONE;
        } else if (change.growth(SubscriberStatistics::dropped).orElse(now.dropped()) > 0) {
            return DROPPING;
        } else if (held) {
            return NONE;
        } else if (before != null && before.queued() > 0 && before.delivered() == now.delivered()) {
            return STALLED;
        }
        return now.queued() > 1 && now.backlogBytes() >= now.queueLimit() / 2 ? BEHIND : NONE;
    }

    /** Says it in a sentence. */
    String describe(String stream, SubscriberStatistics subscriber, Duration interval) {
        String who =
                subscriber.name().startsWith("group ") ? "The " + subscriber.name() : "Subscriber " + subscriber.name();
        String what = switch (this) {
            case AWAY -> "is away from stream " + stream;
            case WINDOW -> "is waiting for its pull window on stream " + stream;
            case STALLED -> "lags on stream " + stream + " and has finished no event in " + Report.time(interval);
            case HOLDING_UP, DROPPING, BEHIND -> "lags on stream " + stream;
            case NONE -> "keeps up with stream " + stream;
        };
        return who + " " + what + (subscriber.holdingUp() ? " and is holding the publisher up" : "") + ": "
                + Report.count(subscriber.queued(), "event") + " queued (" + Units.formatSize(subscriber.backlogBytes())
                + ")"
                + (subscriber.dropped() > 0 ? ", " + Report.number(subscriber.dropped()) + " dropped" : "") + ".";
    }
}
