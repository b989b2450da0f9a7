package io.tidegate.cli.stream;

import io.tidegate.ClosedException;
import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.EventInfo;
import io.tidegate.Health;
import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.OutputException;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.text.UnwritableException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Takes a stream into a sink until it is over, says what was lost, and finds the exit status. It belongs to the main thread. */
final class StreamTaker {
    /** How often it looks whether the last publisher has gone, as an end that is counted anew wakes no wait. */
    private static final Duration LOOK = Duration.ofMillis(50);

    private final String stream;
    private final SourceOptions options;
    private final UnevaluatedEvents unevaluated;
    private int status = Exit.DONE;
    private long taken;
    private String lastLoss = "";

    /** Opens a sink. */
    interface SinkMaker {
        EventSink open(Session session) throws IOException;
    }

    StreamTaker(String stream, SourceOptions options) {
        this.stream = stream;
        this.options = options;
        unevaluated = new UnevaluatedEvents(Objects.requireNonNullElse(options.where, ""), stream);
    }

    int run(SinkMaker sinks) throws IOException {
        Gaps gaps;
        List<Statistics.OfSubscription> accounts = List.of();
        try (Session session = Session.open(options.check())) {
            gaps = new Gaps(stream, options.dialsOne());
            session.manager().onNotice(gaps::note);
            session.manager().onNotice(unevaluated::note);
            try (gaps) {
                SubscriptionBuilder<DynamicEvent> builder = options.describe(session, stream);
                options.listenIfAsked(session);
                EventSink sink = sinks.open(session);
                Subscription<DynamicEvent> subscription = options.subscribe(builder, stream);
                take(session.manager(), subscription, gaps, sink);
                if (options.where != null) {
                    accounts = session.manager().statistics().subscriptions();
                }
                if (hasCount() && !options.keepsPlace(session)) {
                    subscription.unsubscribe();
                }
            } catch (OutputException e) {
                if (!e.readerLeft()) {
                    // A publisher takes a close for a subscriber that wanted no more, and this one has failed.
                    session.abandon();
                }
                status = Math.max(status, Exit.report(e));
            } catch (UnwritableException e) {
                session.abandon();
                status = Math.max(status, Exit.report(e));
            }
        }
        // Only now, since closing the manager hands over its last notices.
        for (Statistics.OfSubscription account : accounts) {
            if (unevaluated.report(account, !hasCount())) {
                status = Math.max(status, Exit.FAILED);
            }
        }
        return gaps.isIncomplete() ? Math.max(status, Exit.FAILED) : status;
    }

    private void take(ConnectionManager manager, Subscription<DynamicEvent> subscription, Gaps gaps, EventSink sink)
            throws IOException {
        try {
            boolean looks = false;
            for (boolean over = false; !over && !hasCount(); ) {
                DynamicEvent event;
                try {
                    event = looks ? subscription.poll(LOOK) : subscription.next(Units.FOREVER);
                } catch (ClosedException bySignal) {
                    throw bySignal;
                } catch (TidegateException failure) {
                    sink.noteLoss();
                    over = isOverAfter(failure, manager, subscription);
                    looks = countsPublishers();
                    continue;
                }
                if (event == null) {
                    looks = countsPublishers();
                    over = !looks || subscription.isOver(options.publishers);
                } else {
                    write(event, subscription.info(), gaps, sink);
                }
            }
        } catch (OutputException e) {
            throw e; // what was buffered is gone, so a flush that succeeded now would prove nothing
        } catch (RuntimeException e) {
            sink.flush();
            throw e;
        }
        sink.flush();
        if (hasCount()) {
            subscription.acknowledge();
        } else if (options.count != null && status == Exit.DONE) {
            Messages.say("'" + stream + "' ended after " + Messages.count(taken, "event") + ", short of --count "
                    + options.count);
            status = Exit.FAILED;
        }
    }

    private void write(DynamicEvent event, EventInfo info, Gaps gaps, EventSink sink) throws IOException {
        gaps.note(info);
        sink.write(event, info);
        taken++;
        if (options.where != null) {
            unevaluated.printed(event);
        }
    }

    /** Reports a failure after which other publishers go on, and throws any other. */
    private boolean isOverAfter(
            TidegateException failure, ConnectionManager manager, Subscription<DynamicEvent> subscription) {
        boolean several = options.dials() && !options.dialsOne();
        if (!several && !(failure instanceof PeerLostException)) {
            throw failure;
        }
        status = Exit.report(failure);
        if (countsPublishers()) {
            return subscription.isOver(options.publishers);
        } else if (!several) {
            return true;
        }
        // A subscription that has no publisher left throws its last loss at every wait.
        boolean repeated = lastLoss.equals(failure.getMessage());
        lastLoss = String.valueOf(failure.getMessage());
        boolean alone = manager.statistics().subscriptions().stream()
                .allMatch(account -> account.publishers().isEmpty());
        return alone && repeated && subscription.health().state() == Health.State.FAILED;
    }

    private boolean countsPublishers() {
        return !options.dials() || options.followsFolder();
    }

    private boolean hasCount() {
        return options.count != null && taken == options.count;
    }
}
