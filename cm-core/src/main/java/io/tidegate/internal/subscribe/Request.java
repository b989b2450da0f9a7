package io.tidegate.internal.subscribe;

import io.tidegate.Contact;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.open.OpenKeys;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.text.FailureLog;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A subscription's standing request to one publisher: one that it dials, or one that advertised. It belongs to the
 * loop, but for {@link #await} and {@link #channelFinished}.
 */
final class Request {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** A stream is often published just after its manager starts to listen, so its absence is no news at first. */
    private static final long HINT_AFTER_NANOS = 3_000_000_000L;

    final Subscriber<?> subscriber;

    private final @Nullable Contact contact;
    private final Loop loop;
    private final Deadline deadline;
    private final Timer hintTimer;
    private final AtomicBoolean done = new AtomicBoolean();
    private @Nullable PeerPublishers sentTo;
    private long id;
    private String hint = "";
    private boolean hasChannel;
    private boolean cancelled;

    private volatile boolean answered;
    private volatile @Nullable TidegateException refusal;

    Request(Subscriber<?> subscriber, @Nullable Contact contact) {
        this.subscriber = subscriber;
        this.contact = contact;
        this.loop = subscriber.shared.loop();
        this.deadline = Deadline.after(subscriber.settings.get(OpenKeys.CONNECT_TIMEOUT));
        this.hintTimer = loop.timer(this::warnOfAbsence);
        subscriber.requests.add(this);
    }

    void dial() {
        subscriber
                .shared
                .connections()
                .dial(
                        Objects.requireNonNull(contact),
                        subscriber.settings,
                        deadline,
                        session -> send((PeerPublishers) session.inbound(), 0),
                        this::fail);
    }

    void send(PeerPublishers peer, long advert) {
        if (!cancelled) {
            sentTo = peer;
            id = peer.request(this, advert, options());
        }
    }

    /** Waits for the publisher's answer. The dial keeps the deadline, and after it, the connection's heartbeat. */
    void await() {
        Signal changed = subscriber.outcomes.changed;
        for (long seen = changed.epoch(); !answered; seen = changed.epoch()) {
            subscriber.outcomes.checkOpen();
            loop.sleep(changed, seen, Long.MAX_VALUE);
        }
        TidegateException failure = refusal;
        if (failure != null) {
            throw FailureLog.rethrown(failure, 0);
        }
    }

    /** The most credit that a channel may be given. */
    long queue() {
        return subscriber.settings.get(Keys.QUEUE);
    }

    /** Returns whether a channel that the publisher opens is wanted. A request has one, in all. */
    boolean admitChannel() {
        boolean first = !hasChannel;
        hasChannel = true;
        hintTimer.cancel();
        return first && !cancelled;
    }

    void subscribed(String whatIsPublished) {
        hint = whatIsPublished;
        if (!hasChannel && contact != null) {
            hintTimer.set(HINT_AFTER_NANOS);
        } else if (!hasChannel) {
            cancel();
        }
        answer();
    }

    /** The publisher cannot be reached, or its stream cannot be read. */
    void fail(TidegateException failure) {
        if (!answered && contact != null) {
            refusal = failure;
        }
        channelFinished(failure);
        answer();
    }

    void connectionLost(Session session, String reason) {
        sentTo = null;
        if (contact != null && !hasChannel && !answered) {
            dial();
        } else if (contact != null && !hasChannel) {
            fail(new PeerLostException("lost " + session.who() + " before it had published stream "
                    + subscriber.stream() + ": " + reason));
        } else if (!hasChannel) {
            cancel();
        } else {
            answer();
        }
    }

    /** The consumer has come to the channel's end: a true one if there is no failure. From any thread. */
    void channelFinished(@Nullable TidegateException failure) {
        if (!done.getAndSet(true)) {
            subscriber.outcomes.publisherDone(contact != null, failure);
            loop.execute(this::cancel);
        }
    }

    void cancel() {
        cancelled = true;
        hintTimer.cancel();
        subscriber.requests.remove(this);
        if (sentTo != null) {
            sentTo.cancel(id);
            sentTo = null;
        }
        answer();
    }

    private void answer() {
        answered = true;
        subscriber.outcomes.changed.raise();
    }

    private AttrList options() {
        return AttrList.empty().with(Keys.QUEUE, queue());
    }

    private void warnOfAbsence() {
        LOG.warn("still waiting for stream {} at {}; when asked, {}", subscriber.stream(), contact, hint);
    }
}
