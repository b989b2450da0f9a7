package io.tidegate.internal.channel.receive;

import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Deadline;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for one request's lost publishers to come back by themselves, and gives them up. It belongs to the loop. */
final class LostPublishers {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    private final SubscribedStream subscription;
    private final SubscriptionOutcomes outcomes;
    private final Duration patience;
    private final Runnable afterGivingUp;

    LostPublishers(SubscribedStream subscription, Duration patience, Runnable afterGivingUp) {
        this.subscription = subscription;
        this.patience = patience;
        this.afterGivingUp = afterGivingUp;
        outcomes = subscription.outcomes;
    }

    /**
     * A publisher with a log, or one that dials in and resends or has a name, is lost only if it stays away.
     *
     * @param release asked when the time is up: lets go of the stream, or returns false if it is not to be given up here
     */
    void awaitReturn(InChannel channel, TidegateException why, BooleanSupplier release) {
        ResumePosition position = channel.position;
        if (!position.isIdle()) {
            return;
        }
        LOG.warn("{}; waiting {} for it to come back", why.getMessage(), Units.formatDuration(patience));
        outcomes.recovering(position, why.getMessage());
        long serial = position.serial();
        // The timer must not keep the channel, and with it the connection.
        Peer peer = channel.peer.peer();
        String stream = channel.open.stream();
        Runnable expire = () -> {
            if (position.serial() == serial && !outcomes.isClosed()) {
                outcomes.recovering(position, null);
                if (release.getAsBoolean()) {
                    giveUp(position, peer, stream, why);
                }
            }
        };
        subscription.host.loop().timer(expire).set(Deadline.nanos(patience));
    }

    /** Tells the subscription's health, and the manager's notices, that a publisher is no longer waited for. */
    void announce(Peer peer, String stream, TidegateException why) {
        outcomes.gaveUp(String.valueOf(why.getMessage()));
        subscription.host.notice(Notice.Kind.GAVE_UP, peer, stream, String.valueOf(why.getMessage()));
    }

    private void giveUp(ResumePosition position, Peer peer, String stream, TidegateException why) {
        var failure = new PeerLostException(
                why.getMessage() + "; it did not come back within " + Units.formatDuration(patience), why);
        announce(peer, stream, failure);
        outcomes.failed(failure);
        position.lost();
        afterGivingUp.run();
    }
}
