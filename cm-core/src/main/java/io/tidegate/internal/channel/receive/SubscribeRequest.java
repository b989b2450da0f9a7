package io.tidegate.internal.channel.receive;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.PeerLostException;
import io.tidegate.Subscription;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.StreamNames;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A subscription's standing request to one publisher: one that it dials, and dials again after a loss, or one that
 * advertised. It belongs to the loop, but for {@link #isAnswered}.
 */
public final class SubscribeRequest {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** A stream is often published just after its manager starts to listen, so its absence is no news at first. */
    private static final long HINT_AFTER_NANOS = 3_000_000_000L;

    final SubscribedStream subscription;

    /** Two contacts may lead to one publisher, which must not take the second for the first come back. */
    final SubscribeOptions options;

    private final @Nullable Contact contact;
    private final LoopScheduler loop;
    private final SubscriptionOutcomes outcomes;
    private final boolean pattern;
    private final Duration redialTimeout;
    private final Timer hintTimer;
    private final Timer returnTimer;
    private final Set<InChannel> channels = new LinkedHashSet<>();

    /** The streams that have had a channel, and no true end since. */
    private final Set<String> unended = new HashSet<>();

    /** Those of them that a redial has not brought back yet, each with how it was lost. */
    private final Map<String, String> awaited = new LinkedHashMap<>();

    /** The channel that has brought a single stream's last end. */
    private @Nullable InChannel ended;

    private Deadline deadline;
    private @Nullable PeerPublishers sentTo;
    private long id;
    private String hint = "";

    /** How many streams a peer has said that it ended while this request was away. */
    private long unseenEnds;

    private String endsFrom = "";
    private boolean everOpened;
    private boolean delivered;
    private boolean cancelled;

    /** The publisher that was last lost, and how, while a redial is under way. */
    private @Nullable Peer lostPeer;

    private @Nullable String loss;

    /** How this request ends, once the consumer has finished the channels that it still has. */
    private @Nullable Runnable verdict;

    private volatile boolean answered;
    private volatile @Nullable TidegateException refusal;

    SubscribeRequest(SubscribedStream subscription, @Nullable Contact contact) {
        this.subscription = subscription;
        this.contact = contact;
        options = contact == null ? subscription.options : subscription.options.withNewIdentity();
        loop = subscription.host.loop();
        outcomes = subscription.outcomes;
        pattern = contact != null && StreamNames.isPattern(subscription.name);
        redialTimeout = Keys.redialTimeout(subscription.settings);
        deadline = loop.deadline(Keys.connectTimeout(subscription.settings));
        hintTimer = loop.timer(this::warnOfAbsence);
        returnTimer = loop.timer(this::giveUpOnStreams);
        subscription.requests.add(this);
    }

    /** Returns whether the publisher has answered, and throws if it has refused or was not reached. From any thread. */
    public boolean isAnswered() {
        boolean over = answered;
        TidegateException failure = refusal;
        if (over && failure != null) {
            throw FailureLog.rethrown(failure, 0);
        }
        return over;
    }

    boolean isDialled() {
        return contact != null;
    }

    boolean hasRedialled() {
        return lostPeer != null;
    }

    void dial() {
        subscription.host.dial(
                Objects.requireNonNull(contact),
                subscription.settings,
                deadline,
                loss != null,
                peer -> send(subscription.registry.sideOf(peer), 0),
                this::unreachable);
    }

    void send(PeerPublishers peer, long advert) {
        if (!cancelled) {
            unended.forEach(stream -> subscription.positions.resume(this, stream, peer.peer));
            sentTo = peer;
            id = peer.request(this, advert);
        }
    }

    /** Returns whether a channel that the publisher opens is wanted: not once a single stream has had its end. */
    boolean wantsChannel() {
        return !cancelled && verdict == null && (ended == null || !ended.isFinal());
    }

    void opened(InChannel channel) {
        String stream = channel.open.stream();
        everOpened = true;
        hintTimer.cancel();
        channels.add(channel);
        // A peer can leave streams unended in any number. Those that are open at a loss are added then.
        if (unended.size() < Messages.CHANNEL_LIMIT) {
            unended.add(stream);
        }
        if (awaited.remove(stream) != null && awaited.isEmpty() && loss == null) {
            outcomes.recovering(this, null);
        }
        tell(Notice.Kind.PUBLISHER_JOINED, channel, channel.who() + " joined stream " + stream);
    }

    /** The loop has seen a channel's END. */
    void ending(InChannel channel) {
        ended = !pattern && channel.isFinal() ? channel : ended;
        if (channel.isFinal()) {
            unended.remove(channel.open.stream());
        }
    }

    void subscribed(PeerLink peer, Messages.Subscribed answer) {
        hint = answer.hint();
        loss = null;
        if (awaited.isEmpty()) {
            outcomes.recovering(this, null);
        } else {
            returnTimer.set(deadline.remaining());
        }
        if (!hint.isEmpty() && contact != null) {
            hintTimer.set(HINT_AFTER_NANOS);
        } else if (!everOpened && contact == null) {
            cancel(false);
        }
        answer();
        if (!answer.missed().isEmpty()) {
            peer.writer().sendNumber(FrameType.NOTED, 0, answer.id());
            var failure = new PeerLostException("at publisher " + peer.who() + ", " + answer.missed());
            if (pattern || hint.isEmpty()) {
                outcomes.failed(failure);
            } else {
                fail(failure);
            }
        }
        long counted = peer.peer().id().equals(endsFrom) ? unseenEnds : 0;
        endsFrom = peer.peer().id();
        unseenEnds = answer.ended();
        if (pattern && unseenEnds > counted) {
            outcomes.streamsEndedUnseen(unseenEnds - counted);
        }
    }

    /** A stream cannot be read, or its publisher will not serve it. A pattern goes on with its other streams. */
    void refused(TidegateException failure) {
        if (pattern) {
            outcomes.failed(failure);
        } else {
            fail(failure);
        }
    }

    /** Another subscriber has taken this one's name. */
    void superseded(PeerLink peer) {
        fail(new TidegateException("publisher " + peer.who() + " disconnected this subscription from "
                + subscription.name + ", because another has subscribed with its name"));
    }

    void connectionLost(PeerLink peer, String reason) {
        sentTo = null;
        hintTimer.cancel();
        returnTimer.cancel();
        channels.stream().filter(channel -> !channel.isFinal()).forEach(channel -> unended.add(channel.open.stream()));
        String lost = "lost publisher " + peer.who() + " of stream ";
        unended.forEach(stream -> awaited.put(stream, lost + stream + ": " + reason));
        lostPeer = answered || everOpened ? peer.peer() : null;
        if (contact == null) {
            cancel(false);
        } else if (verdict != null) {
            return;
        } else if (!answered || loss != null) {
            dial();
        } else if (pattern && unended.isEmpty() && peer.endedInOrder()) {
            conclude(() -> finish(null));
        } else if (wantsChannel()) {
            redial(lost + subscription.name + ": " + reason, peer.endedInOrder());
        }
    }

    /** The consumer has taken a stream's last event. */
    void channelDelivered() {
        outcomes.streamDelivered();
        if (contact != null && !pattern) {
            markDelivered();
        }
    }

    /** A stream has ended, and its events are handled. */
    void channelEnded(InChannel channel) {
        tell(Notice.Kind.PUBLISHER_ENDED, channel, channel.who() + " ended stream " + channel.open.stream());
        if (channel.position.countsEnd(channel)) {
            outcomes.streamEnded();
        }
        if (contact != null && !pattern) {
            finish(null);
            channels.stream().filter(other -> other != channel).toList().forEach(other -> other.retire(false));
        }
    }

    /**
     * The consumer has come to the end of a channel whose stream was not ended.
     *
     * @param broken whether the connection was lost
     * @param forGood whether trying again would not mend it
     */
    void channelFailed(InChannel channel, TidegateException why, boolean broken, boolean forGood) {
        tell(Notice.Kind.PUBLISHER_LOST, channel, String.valueOf(why.getMessage()));
        boolean mayReturn = !channel.open.name().isEmpty() || (broken && channel.open.resends());
        if (forGood && contact != null && !pattern) {
            finish(why);
        } else if (!forGood && contact == null && mayReturn && !redialTimeout.isZero()) {
            awaitReturn(channel.position, channel.peer.peer(), channel.open.stream(), why);
        } else if (forGood ? verdict == null : !broken || contact == null) {
            if (contact != null && !pattern) {
                outcomes.recovering(channel.position, why.getMessage()); // the stream may be published again
            } else if (contact == null) {
                outcomes.gaveUp(String.valueOf(why.getMessage()));
            }
            outcomes.failed(why);
        }
    }

    void channelRetired(InChannel channel) {
        channels.remove(channel);
        if (contact == null) {
            cancel(false);
        } else if (verdict != null && channels.isEmpty()) {
            verdict.run();
        }
    }

    /** Ends the request. With {@code keepsPlace}, the publisher goes on as if the connection had broken. */
    void cancel(boolean keepsPlace) {
        cancelled = true;
        if (!answered && contact != null && outcomes.isClosed()) {
            refusal = new ClosedException("the subscription to stream " + subscription.name + " is closed");
        }
        returnTimer.cancel();
        hintTimer.cancel();
        subscription.requests.remove(this);
        outcomes.recovering(this, null);
        if (sentTo != null) {
            sentTo.cancel(id, keepsPlace);
            sentTo = null;
        }
        answer();
    }

    private void redial(String what, boolean inOrder) {
        if (redialTimeout.isZero()) {
            giveUp(new PeerLostException(what));
            return;
        }
        // A publisher that left in good order is reported with its stream, and that is news enough.
        if (!inOrder && !subscription.host.isClosing() && !outcomes.isClosed()) {
            LOG.warn("{}; dialling again for {}", what, Units.formatDuration(redialTimeout));
        }
        loss = what;
        outcomes.recovering(this, what);
        deadline = loop.deadline(redialTimeout);
        dial();
    }

    private void unreachable(TidegateException why) {
        if (loss == null) {
            fail(why);
        } else if (!cancelled) {
            String cause = String.valueOf(why.getMessage()).replace("connect-timeout", "redial-timeout");
            giveUp(new PeerLostException(loss + "; it did not come back: " + cause, why));
        }
    }

    private void giveUpOnStreams() {
        unended.removeAll(awaited.keySet());
        outcomes.recovering(this, null);
        Map<String, String> lost = new LinkedHashMap<>(awaited);
        awaited.clear();
        lost.forEach((stream, how) -> {
            var failure =
                    new PeerLostException(how + "; its contact answers again, but no longer publishes that stream");
            if (pattern) {
                announceGivingUp(Objects.requireNonNull(lostPeer), stream, failure);
                outcomes.failed(failure);
            } else {
                giveUp(failure);
            }
        });
    }

    /** A publisher that dials in, and resends or has a name, is lost only if it stays away. */
    private void awaitReturn(ResumePosition position, Peer peer, String stream, TidegateException why) {
        if (!position.isIdle()) {
            return;
        }
        LOG.warn("{}; waiting {} for it to come back", why.getMessage(), Units.formatDuration(redialTimeout));
        outcomes.recovering(position, why.getMessage());
        long serial = position.serial();
        loop.timer(() -> {
                    if (position.serial() == serial && !outcomes.isClosed()) {
                        outcomes.recovering(position, null);
                        announceGivingUp(peer, stream, why);
                        outcomes.failed(why);
                    }
                })
                .set(Deadline.nanos(redialTimeout));
    }

    private void giveUp(TidegateException failure) {
        if (!subscription.host.isClosing() && !outcomes.isClosed()) {
            LOG.warn("{}", failure.getMessage());
            announceGivingUp(Objects.requireNonNull(lostPeer), subscription.name, failure);
        }
        fail(failure);
    }

    private void announceGivingUp(Peer peer, String stream, TidegateException why) {
        outcomes.gaveUp(String.valueOf(why.getMessage()));
        subscription.host.notice(Notice.Kind.GAVE_UP, peer, stream, String.valueOf(why.getMessage()));
    }

    private void fail(TidegateException failure) {
        if (!answered && contact != null) {
            refusal = failure;
        }
        conclude(() -> finish(failure));
        answer();
    }

    private void conclude(Runnable ending) {
        verdict = verdict != null ? verdict : ending;
        if (channels.isEmpty()) {
            verdict.run();
        }
    }

    private void finish(@Nullable TidegateException failure) {
        if (cancelled) {
            return;
        }
        if (contact != null) {
            outcomes.dialledDone(failure);
            if (failure == null) {
                markDelivered();
            }
        } else if (failure != null) {
            outcomes.failed(failure);
        }
        cancel(false);
    }

    private void markDelivered() {
        if (!delivered) {
            delivered = true;
            outcomes.dialledDelivered();
        }
    }

    private void answer() {
        answered = true;
        outcomes.changed.raise();
    }

    private void tell(Notice.Kind kind, InChannel channel, String text) {
        subscription.host.notice(kind, channel.peer.peer(), channel.open.stream(), text);
    }

    private void warnOfAbsence() {
        LOG.warn("still waiting for stream {} at {}; when asked, {}", subscription.name, contact, hint);
    }
}
