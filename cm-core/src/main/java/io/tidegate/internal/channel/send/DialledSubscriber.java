package io.tidegate.internal.channel.send;

import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.task.FailureLog;
import io.tidegate.internal.wire.PeerLink;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A publication's standing wish to serve whoever subscribes at one contact. The loop dials and advertises, and does so
 * again after a loss. The outcome is guarded by the cursor lock.
 */
public final class DialledSubscriber {
    final PublishedStream stream;

    /** Tells the subscriber, after a redial, that this is the same publisher. */
    final long identity;

    /** The places that its subscribers have, and how many channels. */
    final Set<Place> places = new LinkedHashSet<>();

    int channels;

    private final Contact contact;
    private final LoopScheduler loop;

    // The loop's.
    private final Timer expiry;
    private Deadline deadline;
    private @Nullable PeerSubscribers advertisedAt;
    private long advert;

    /** Counts attempts, so that the outcome of a dial that was given up is ignored. */
    private int attempt;

    // Under the lock.
    private boolean trying;
    private boolean dismissed;

    /** The deadline of a {@code connect} that found an attempt under way, which may be a redial with less time. */
    private @Nullable Deadline extension;

    /** How the last attempt ended: with a connection, even if its subscriber has left since, or else with a failure. */
    private @Nullable PeerLink reached;

    private @Nullable TidegateException failure;
    private boolean subscribed;

    /** What was lost, while a redial is under way. */
    private @Nullable String loss;

    /** Why events can no longer go where this once led. */
    private @Nullable TidegateException absence;

    private boolean lossless;
    private boolean unthrown;

    DialledSubscriber(PublishedStream stream, Contact contact) {
        this.stream = stream;
        this.contact = contact;
        // A log's next publication must be known for the same; and two contacts may lead to one subscriber.
        identity = stream.store == null
                ? SubscribeOptions.newIdentity()
                : Math.max(
                        1,
                        stream.store.identity
                                ^ Integer.toUnsignedLong(contact.toString().hashCode()));
        loop = stream.host.loop();
        expiry = loop.timer(this::expire);
        deadline = loop.deadline(Duration.ZERO);
    }

    /** Returns the connection once its subscriber is subscribed, or null until then; or throws why it is not. */
    public @Nullable Connection outcome() {
        return stream.read(() -> {
                    stream.checkOpen();
                    if (!trying && reached == null) {
                        throw FailureLog.rethrown(Objects.requireNonNull(failure), 0);
                    }
                    return Optional.ofNullable(trying ? null : reached);
                })
                .orElse(null);
    }

    // Under the lock.

    void connect() {
        Duration timeout = Keys.connectTimeout(stream.settings);
        extension = trying ? loop.deadline(timeout) : null;
        tryFor(timeout);
    }

    void accepted(PeerLink peer) {
        subscribed = true;
        reached = peer;
        extension = null;
        failure = null;
        absence = null;
        unthrown = false;
        expiry.cancel();
        stopTrying();
    }

    /** One of its channels has ended, perhaps by being refused. */
    void channelGone(@Nullable TidegateException refusal) {
        subscribed &= channels > 0;
        if (channels == 0 && refusal != null && trying) {
            stream.places.refusal = null;
            loop.execute(() -> fail(refusal));
        }
    }

    /** One of its places has been given up. */
    void givenUp(TidegateException why, boolean wasLossless) {
        if (places.isEmpty()) {
            absence = why;
            lossless = wasLossless;
            unthrown = wasLossless;
            stream.reconsider();
        }
    }

    boolean isRedialling() {
        return loss != null;
    }

    boolean isLossUnthrown() {
        return unthrown;
    }

    boolean isLostAndLossless() {
        return absence != null && lossless;
    }

    boolean hasLosslessPlace() {
        for (Place place : places) {
            if (place.isLossless()) {
                return true;
            }
        }
        return false;
    }

    TidegateException takeLoss() {
        unthrown = false;
        return Objects.requireNonNull(absence);
    }

    Optional<String> absence() {
        return Optional.ofNullable(absence).map(Throwable::getMessage);
    }

    Optional<String> redialCause() {
        return Optional.ofNullable(loss);
    }

    /** Returns why the last attempt failed, as a redial would word it. */
    Optional<String> lastFailure() {
        return Optional.ofNullable(failure)
                .map(why -> String.valueOf(why.getMessage()).replace("connect-timeout", "redial-timeout"));
    }

    private void tryFor(Duration timeout) {
        if (!subscribed && !trying) {
            trying = true;
            loop.execute(() -> {
                deadline = loop.deadline(timeout);
                dial();
            });
        }
    }

    /** A place whose time has run out waits for this, so that its report has the cause. */
    private void stopTrying() {
        trying = false;
        loss = null;
        List.copyOf(places).forEach(stream.places.departures::expireIfDue);
        stream.reconsider();
    }

    // In the loop, without the lock.

    void connectionLost(String who, String reason) {
        advertisedAt = null;
        boolean underWay = stream.read(() -> {
            boolean was = trying;
            subscribed = false;
            places.stream()
                    .map(place -> place.cursor.terms.hold())
                    .max(Comparator.naturalOrder())
                    .ifPresent(hold -> {
                        loss = "lost subscriber " + who + " of stream " + stream.name + ": " + reason;
                        tryFor(hold);
                    });
            return was;
        });
        if (underWay) {
            dial();
        }
    }

    void withdraw() {
        attempt++;
        expiry.cancel();
        if (advertisedAt != null) {
            advertisedAt.withdraw(advert);
            advertisedAt = null;
        }
    }

    void dismiss() {
        withdraw();
        stream.change(() -> {
            dismissed = true;
            stream.places.departures.dismiss(this);
            failure = new TidegateException(contact + " was disconnected from stream " + stream.name);
            reached = trying ? null : reached;
            stopTrying();
        });
    }

    private void dial() {
        int mine = ++attempt;
        expiry.cancel();
        if (stream.read(() -> dismissed || !trying || stream.registry.isReleased(stream))) {
            return;
        } else if (advertisedAt != null) {
            expiry.set(deadline.remaining());
            return;
        }
        stream.host.dial(
                contact,
                stream.settings,
                deadline,
                stream.read(() -> reached != null),
                peer -> {
                    if (attempt == mine) {
                        advertisedAt = stream.registry.sideOf(peer);
                        advert = advertisedAt.advertise(this);
                        expiry.set(deadline.remaining());
                    }
                },
                why -> {
                    if (attempt == mine) {
                        fail(why);
                    }
                });
    }

    private void expire() {
        fail(new DeadlineException("reached " + contact + ", but nobody there subscribed to stream " + stream.name
                + " within " + deadline + " (connect-timeout)"));
    }

    private void fail(TidegateException why) {
        if (!stream.read(() -> trying)) {
            return;
        }
        withdraw();
        stream.change(() -> {
            Deadline later = extension;
            extension = null;
            failure = why;
            PeerLink former = reached;
            if (loss != null && former != null) {
                stream.places.departures.notComingBack(
                        this,
                        former.peer(),
                        loss + "; it did not come back: " + lastFailure().orElseThrow());
            }
            stopTrying();
            if (later != null && later.remaining() > 0 && why instanceof DeadlineException) {
                trying = true;
                deadline = later;
                loop.execute(this::dial);
                return;
            }
            reached = null;
            if (absence == null && places.isEmpty()) {
                stream.dialled.remove(contact, this);
            }
        });
    }
}
