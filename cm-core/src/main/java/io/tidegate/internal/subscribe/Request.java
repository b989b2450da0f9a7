package io.tidegate.internal.subscribe;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.open.OpenKeys;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Wishes;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.StreamNames;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A subscription's standing request to one publisher: one that it dials, and dials again after a loss, or one that
 * advertised. It belongs to the loop, but for {@link #await} and {@link #channelFinished}.
 */
final class Request {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** A stream is often published just after its manager starts to listen, so its absence is no news at first. */
    private static final long HINT_AFTER_NANOS = 3_000_000_000L;

    /** How a channel came to its end. */
    enum Ending {
        ENDED,
        LEFT,
        LOST,
        /** In a way that trying again would not mend. */
        FAILED
    }

    final Subscriber<?> subscriber;

    /** Two contacts may lead to one publisher, which must not take the second for the first come back. */
    final Wishes wishes;

    private final @Nullable Contact contact;
    private final Loop loop;
    private final boolean pattern;
    private final Duration redialTimeout;
    private final Timer hintTimer;
    private final Timer returnTimer;
    private final Set<InChannel> channels = new HashSet<>();

    /** Those of them that have come to a final end, kept apart so that an opening need not look at all. */
    private final Set<InChannel> ended = new HashSet<>();

    private final AtomicBoolean done = new AtomicBoolean();
    private Deadline deadline;
    private @Nullable PeerPublishers sentTo;
    private long id;
    private String hint = "";
    private boolean everOpened;
    private boolean cancelled;

    /** The streams that have had a channel, and no true end since. */
    private final Set<String> unended = new HashSet<>();

    /** Those of them that a redial has not brought back yet, each with how it was lost. */
    private final Map<String, String> awaited = new HashMap<>();

    private boolean redialled;

    /** What was lost, while a redial is under way. */
    private @Nullable String loss;

    /** How this request ends, once the consumer has finished the channels that it still has. */
    private @Nullable Runnable verdict;

    private volatile boolean answered;
    private volatile @Nullable TidegateException refusal;

    Request(Subscriber<?> subscriber, @Nullable Contact contact) {
        this.subscriber = subscriber;
        this.contact = contact;
        this.wishes = contact == null ? subscriber.wishes : subscriber.wishes.withNewIdentity();
        this.loop = subscriber.shared.loop();
        this.pattern = contact != null && StreamNames.isPattern(subscriber.stream());
        this.redialTimeout = Keys.redialTimeout(subscriber.settings);
        this.deadline = Deadline.after(subscriber.settings.get(OpenKeys.CONNECT_TIMEOUT));
        this.hintTimer = loop.timer(this::warnOfAbsence);
        this.returnTimer = loop.timer(this::giveUpOnStreams);
        subscriber.requests.add(this);
    }

    boolean isDialled() {
        return contact != null;
    }

    /** Returns whether it asks a dialled publisher for one stream. */
    boolean isSingle() {
        return contact != null && !pattern;
    }

    boolean hasRedialled() {
        return redialled;
    }

    void dial() {
        subscriber
                .shared
                .connections()
                .dial(
                        Objects.requireNonNull(contact),
                        subscriber.settings,
                        deadline,
                        loss != null,
                        session -> send((PeerPublishers) session.inbound(), 0),
                        this::unreachable);
    }

    void send(PeerPublishers peer, long advert) {
        if (!cancelled) {
            sentTo = peer;
            id = peer.request(this, advert);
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

    /** Returns whether a channel that the publisher opens is wanted: not once a single stream has had its end. */
    boolean wantsChannel() {
        return !cancelled && verdict == null && (pattern || ended.stream().noneMatch(InChannel::isFinal));
    }

    void opened(InChannel channel) {
        everOpened = true;
        hintTimer.cancel();
        channels.add(channel);
        // A peer can leave streams unended in any number. Those that are open at a loss are added then.
        if (unended.size() < Messages.CHANNEL_LIMIT) {
            unended.add(channel.stream);
        }
        awaited.remove(channel.stream);
        tell(
                Notice.Kind.PUBLISHER_JOINED,
                channel,
                "publisher " + channel.session.who() + " joined stream " + channel.stream);
    }

    /** The loop has seen an end that calls for no other channel. */
    void ending(InChannel channel) {
        ended.add(channel);
        if (channel.isComplete()) {
            unended.remove(channel.stream);
        }
    }

    void subscribed(String whatIsPublished) {
        hint = whatIsPublished;
        loss = null;
        if (!awaited.isEmpty()) {
            returnTimer.set(deadline.remaining());
        }
        if (!hint.isEmpty() && contact != null) {
            hintTimer.set(HINT_AFTER_NANOS);
        } else if (!everOpened && contact == null) {
            cancel();
        }
        answer();
    }

    /** A stream cannot be read, or its publisher will not serve it. A pattern goes on with its other streams. */
    void refused(TidegateException failure) {
        if (pattern) {
            subscriber.outcomes.failed(failure);
        } else {
            fail(failure);
        }
    }

    void connectionLost(Session session, String reason) {
        sentTo = null;
        hintTimer.cancel();
        returnTimer.cancel();
        channels.stream().filter(channel -> !channel.isComplete()).forEach(channel -> unended.add(channel.stream));
        boolean whole = unended.isEmpty();
        if (contact == null) {
            cancel();
        } else if (!answered || loss != null) {
            dial();
        } else if (pattern && whole && session.endedInOrder()) {
            conclude(() -> finish(null));
        } else if (wantsChannel()) {
            loss = "lost publisher " + session.who() + " of stream " + subscriber.stream() + ": " + reason;
            unended.forEach(stream ->
                    awaited.put(stream, "lost publisher " + session.who() + " of stream " + stream + ": " + reason));
            redialled = true;
            redial(loss, session.endedInOrder());
        }
    }

    /** The consumer has come to a channel's end, with a failure unless the stream was ended. On the consumer's thread. */
    void channelFinished(InChannel channel, Ending ending, @Nullable TidegateException why) {
        Outcomes outcomes = subscriber.outcomes;
        if (why == null) {
            tell(
                    Notice.Kind.PUBLISHER_ENDED,
                    channel,
                    "publisher " + channel.session.who() + " ended stream " + channel.stream);
            if (!channel.cursor.trail.ended) {
                channel.cursor.trail.ended = true;
                outcomes.streamEnded();
            }
        } else {
            tell(Notice.Kind.PUBLISHER_LOST, channel, String.valueOf(why.getMessage()));
        }
        if (isSingle() && (ending == Ending.ENDED || ending == Ending.FAILED)) {
            finish(why);
            if (why == null) {
                loop.execute(() -> List.copyOf(channels).forEach(InChannel::retire));
            }
        } else if (why == null) {
            return;
        } else if (ending == Ending.LOST && contact == null && channel.resends && !redialTimeout.isZero()) {
            loop.execute(() -> awaitReturn(channel.cursor.trail, why));
        } else if (ending != Ending.LOST || contact == null) {
            outcomes.failed(why);
        }
    }

    void channelRetired(InChannel channel) {
        channels.remove(channel);
        ended.remove(channel);
        if (contact == null) {
            cancel();
        } else if (verdict != null && channels.isEmpty()) {
            verdict.run();
        }
    }

    void cancel() {
        cancelled = true;
        if (!answered && contact != null && subscriber.outcomes.isClosed()) {
            refusal = new ClosedException("the subscription to stream " + subscriber.stream() + " is closed");
        }
        returnTimer.cancel();
        hintTimer.cancel();
        subscriber.requests.remove(this);
        if (sentTo != null) {
            sentTo.cancel(id);
            sentTo = null;
        }
        answer();
    }

    private void redial(String what, boolean inOrder) {
        if (redialTimeout.isZero()) {
            fail(new PeerLostException(what));
            return;
        }
        // A publisher that left in good order is reported with its stream, and that is news enough.
        if (!inOrder && !subscriber.shared.connections().isClosing() && !subscriber.outcomes.isClosed()) {
            LOG.warn("{}; dialling again for {}", what, Units.formatDuration(redialTimeout));
        }
        deadline = Deadline.after(redialTimeout);
        dial();
    }

    private void unreachable(TidegateException why) {
        fail(
                loss == null
                        ? why
                        : new PeerLostException(
                                loss + "; it did not come back: "
                                        + String.valueOf(why.getMessage()).replace("connect-timeout", "redial-timeout"),
                                why));
    }

    private void giveUpOnStreams() {
        unended.removeAll(awaited.keySet());
        List.copyOf(awaited.values())
                .forEach(how -> refused(new PeerLostException(
                        how + "; its contact answers again, but no longer publishes that stream")));
        awaited.clear();
    }

    /** A publisher that dials in, and resends, is lost only if it stays away. */
    private void awaitReturn(Trail trail, TidegateException why) {
        if (trail.successor == null) {
            LOG.warn("{}; waiting {} for it to come back", why.getMessage(), Units.formatDuration(redialTimeout));
            Timer timer = loop.timer(() -> {
                if (trail.successor == null && !subscriber.outcomes.isClosed()) {
                    subscriber.outcomes.failed(why);
                }
            });
            timer.set(Deadline.nanos(redialTimeout));
        }
    }

    private void fail(TidegateException failure) {
        if (!answered && contact != null) {
            refusal = failure;
        }
        conclude(() -> finish(failure));
        answer();
    }

    private void conclude(Runnable ending) {
        verdict = ending;
        if (channels.isEmpty()) {
            ending.run();
        }
    }

    /** From any thread. */
    private void finish(@Nullable TidegateException failure) {
        if (done.getAndSet(true)) {
            return;
        }
        if (contact != null) {
            subscriber.outcomes.dialledDone(failure);
        } else if (failure != null) {
            subscriber.outcomes.failed(failure);
        }
        loop.execute(this::cancel);
    }

    private void answer() {
        answered = true;
        subscriber.outcomes.changed.raise();
    }

    private void tell(Notice.Kind kind, InChannel channel, String text) {
        subscriber.shared.notices().tell(kind, channel.session.peer(), channel.stream, text);
    }

    private void warnOfAbsence() {
        LOG.warn("still waiting for stream {} at {}; when asked, {}", subscriber.stream(), contact, hint);
    }
}
