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
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A subscription's standing request to one publisher: one that it dials, and dials again after a loss, or one that
 * advertised. It belongs to the loop, but for {@link #isAnswered}.
 */
final class SubscribeRequest implements Answer {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    /** A stream is often published just after its manager starts to listen, so its absence is no news at first. */
    private static final long HINT_AFTER_NANOS = 3_000_000_000L;

    /** Why a publisher is dialled, and who is told of the outcome. It belongs to the loop. */
    interface Owner {
        Contact contact();

        /** Returns whether it was found, and not named: it need not publish the stream, and may do so again and again. */
        boolean isFound();

        /** Returns whether the subscription was running before it was found. */
        default boolean cameLater() {
            return false;
        }

        /** No more will come of a request: with a failure, its stream will never end. */
        void finished(SubscribeRequest request, @Nullable TidegateException failure);

        /** A request has been answered, or one of its streams has come, been delivered or gone. */
        void changed(SubscribeRequest request);
    }

    final SubscribedStream subscription;
    /** Set unless it answers an advert. */
    final @Nullable Owner owner;

    /** Two contacts may lead to one publisher, which must not take the second for the first come back. */
    private final SubscribeOptions options;

    private final @Nullable Contact contact;
    private final LoopScheduler loop;
    private final SubscriptionOutcomes outcomes;
    /** Whether it may bring any number of streams. */
    private final boolean pattern;

    private final Duration redialTimeout;
    private final Timer hintTimer;
    private final Timer returnTimer;
    private final Set<InChannel> channels = new LinkedHashSet<>();

    private final RequestedStreams streams;
    private final LostPublishers lostPublishers;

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
    private boolean received;

    private boolean cancelled;

    /** The publisher that was last lost, and how, while a redial is under way. */
    private @Nullable Peer lostPeer;

    private @Nullable String loss;

    /** How this request ends, once the consumer has finished the channels that it still has. */
    private @Nullable Runnable verdict;

    private volatile boolean answered;
    private volatile @Nullable TidegateException refusal;

    /** It carries on where the same owner's {@code former} request has stopped, if there was one. */
    SubscribeRequest(SubscribedStream subscription, @Nullable Owner owner, @Nullable SubscribeRequest former) {
        this.subscription = subscription;
        this.owner = owner;
        contact = owner == null ? null : owner.contact();
        options = former != null
                ? former.options
                : owner == null ? subscription.options : subscription.options.withNewIdentity();
        streams = new RequestedStreams(former == null ? null : former.streams);
        everOpened = former != null && former.everOpened;
        loop = subscription.host.loop();
        outcomes = subscription.outcomes;
        pattern = owner != null && (owner.isFound() || StreamNames.isPattern(subscription.name));
        redialTimeout = Keys.redialTimeout(subscription.settings);
        lostPublishers = new LostPublishers(subscription, redialTimeout, this::tellOwner);
        deadline = loop.deadline(Keys.connectTimeout(subscription.settings));
        hintTimer = loop.timer(this::warnOfAbsence);
        returnTimer = loop.timer(this::giveUpOnStreams);
        subscription.requests.add(this);
    }

    @Override
    public boolean isAnswered() {
        boolean over = answered;
        TidegateException failure = refusal;
        if (over && failure != null) {
            throw FailureLog.rethrown(failure, 0);
        }
        return over;
    }

    /** Returns whether it has been answered or has failed. */
    boolean isSettled() {
        return answered;
    }

    boolean wasRefused() {
        return refusal != null;
    }

    boolean hasHadChannel() {
        return everOpened;
    }

    boolean isCancelled() {
        return cancelled;
    }

    /** Returns whether the subscription was waiting before the present connection came. */
    boolean isAwaited() {
        return lostPeer != null || (owner != null && owner.cameLater());
    }

    SubscribeOptions currentOptions() {
        return isAwaited() ? options.whenAwaited(everOpened) : options;
    }

    /** Returns whether a later request would have anything to carry on. */
    boolean isResumable() {
        return !streams.resumable().isEmpty();
    }

    /** Returns whether it has a stream that has not ended, or whose events are not all handled. */
    boolean hasOpenStreams() {
        return !cancelled && !(channels.isEmpty() && streams.unended().isEmpty());
    }

    /** Returns whether the consumer has taken the last event of each of its streams. */
    boolean isDelivered() {
        return channels.stream().allMatch(channel -> channel.position.isDelivered())
                && (cancelled || streams.unended().stream().allMatch(this::hasChannel));
    }

    boolean hasReceived() {
        return received || channels.stream().anyMatch(channel -> channel.received() > 0);
    }

    /** A stream's log has come back at another contact, so this one is not waited for on its account. */
    void movedAway(String stream) {
        streams.forget(stream);
        if ((loss != null || !pattern) && streams.unended().isEmpty()) {
            conclude(() -> finish(null));
        }
        tellOwner();
    }

    /** Leaves its publisher at once, and gives up its places there, but for those that a log stores. */
    void abandon() {
        cancel(false);
        List<InChannel> open = List.copyOf(channels);
        open.forEach(channel -> channel.retire(
                channel.open.isStored() && (options.isGroup() || !options.name().isEmpty())));
        open.forEach(channel -> channel.position.abandoned(channel));
        positionOf(subscription.name).ifPresent(position -> outcomes.recovering(position, null));
        subscription.positions.forgetLogsOf(this);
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
            if (owner != null) {
                streams.resumable().forEach(stream -> subscription.positions.resume(owner, stream, peer.peer));
                subscription.positions.resumeOthersLogs(owner, peer.peer);
            }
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
        if (streams.opened(stream) && loss == null) {
            outcomes.recovering(this, null);
        }
        tell(Notice.Kind.PUBLISHER_JOINED, channel, channel.who() + " joined stream " + stream);
    }

    /** The loop has seen a channel's END. */
    void ending(InChannel channel) {
        ended = !pattern && channel.isFinal() ? channel : ended;
        if (channel.isFinal()) {
            streams.ended(channel.open);
        }
    }

    void subscribed(PeerLink peer, Messages.Subscribed answer) {
        hint = answer.hint();
        loss = null;
        if (!streams.awaitsAny()) {
            outcomes.recovering(this, null);
        } else {
            returnTimer.set(deadline.remaining());
        }
        if (!hint.isEmpty() && owner != null && !owner.isFound()) {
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
        String lost = "lost publisher " + peer.who() + " of stream ";
        Stream<InChannel> open = channels.stream().filter(channel -> !channel.isFinal() && channel.position.isOf(this));
        streams.lost(open.map(channel -> channel.open.stream()), stream -> lost + stream + ": " + reason);
        lostPeer = answered || everOpened ? peer.peer() : null;
        if (contact == null) {
            cancel(false);
        } else if (verdict != null) {
            return;
        } else if (!answered || loss != null) {
            dial();
        } else if (pattern && streams.unended().isEmpty() && (peer.endedInOrder() || isFound())) {
            conclude(() -> finish(null));
        } else if (wantsChannel()) {
            redial(lost + subscription.name + ": " + reason, peer.endedInOrder());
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
            channels.stream()
                    .filter(other -> other != channel)
                    .toList()
                    .forEach(other -> other.retire(other.open.isStored()));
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
        boolean stored = channel.open.isStored();
        boolean mayReturn = contact == null
                ? stored || !channel.open.name().isEmpty() || (broken && channel.open.resends())
                : stored && !broken;
        if (forGood && contact != null && !pattern) {
            channel.position.lost();
            finish(why);
        } else if (!forGood && mayReturn && !redialTimeout.isZero()) {
            String stream = channel.open.stream();
            // A redial says so itself if it fails.
            lostPublishers.awaitReturn(
                    channel, why, () -> contact == null || (!cancelled && loss == null && streams.giveUp(stream)));
        } else if (forGood ? verdict == null : !broken || contact == null) {
            if (contact != null && !pattern) {
                outcomes.recovering(channel.position, why.getMessage()); // the stream may be published again
            } else if (contact == null) {
                outcomes.gaveUp(String.valueOf(why.getMessage()));
            }
            outcomes.failed(why);
            if (contact == null || pattern) {
                channel.position.lost();
            }
            if (isFound() && channel.position.isIdle()) {
                streams.giveUp(channel.open.stream());
                tellOwner();
            }
        }
    }

    void channelRetired(InChannel channel) {
        channels.remove(channel);
        received |= channel.received() > 0;
        if (contact == null) {
            cancel(false);
        } else if (verdict != null && channels.isEmpty()) {
            verdict.run();
        }
        tellOwner();
    }

    /** Ends the request. With {@code keepsPlace}, the publisher goes on as if the connection had broken. */
    void cancel(boolean keepsPlace) {
        cancelled = true;
        ended = null; // its owner keeps this request, which must not keep the connection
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
        outcomes.recovering(this, null);
        streams.giveUpAwaited().forEach((stream, how) -> {
            var failure =
                    new PeerLostException(how + "; its contact answers again, but no longer publishes that stream");
            if (pattern) {
                lostPublishers.announce(Objects.requireNonNull(lostPeer), stream, failure);
                outcomes.failed(failure);
                positionOf(stream).ifPresent(ResumePosition::lost);
            } else {
                giveUp(failure);
            }
        });
        tellOwner();
    }

    private void giveUp(TidegateException failure) {
        if (!subscription.host.isClosing() && !outcomes.isClosed()) {
            LOG.warn("{}", failure.getMessage());
            lostPublishers.announce(Objects.requireNonNull(lostPeer), subscription.name, failure);
        }
        fail(failure);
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
        if (owner != null) {
            owner.finished(this, failure);
            if (failure != null) {
                streams.resumable().forEach(stream -> positionOf(stream).ifPresent(ResumePosition::lost));
            }
        } else if (failure != null) {
            outcomes.failed(failure);
        }
        cancel(false);
    }

    private Optional<ResumePosition> positionOf(String stream) {
        return subscription.positions.dialled(Objects.requireNonNull(owner), stream);
    }

    private boolean isFound() {
        return owner != null && owner.isFound();
    }

    private boolean hasChannel(String stream) {
        return channels.stream().anyMatch(channel -> channel.open.stream().equals(stream));
    }

    /** Returns whether it is for one stream, of which the consumer has taken the last event. */
    boolean isSingleAndDelivered() {
        return !pattern && channels.stream().anyMatch(channel -> channel.position.isDelivered());
    }

    void tellOwner() {
        if (owner != null) {
            owner.changed(this);
        }
    }

    private void answer() {
        answered = true;
        tellOwner();
        outcomes.changed.raise();
    }

    private void tell(Notice.Kind kind, InChannel channel, String text) {
        subscription.host.notice(kind, channel.peer.peer(), channel.open.stream(), text);
    }

    private void warnOfAbsence() {
        LOG.warn("still waiting for stream {} at {}; when asked, {}", subscription.name, contact, hint);
    }
}
