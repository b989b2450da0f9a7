package io.tidegate.internal.publish;

import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.failure.FailureLog;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.open.OpenKeys;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.settings.Wishes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A publication's standing wish to feed whoever subscribes at one contact. The loop dials and advertises, and does so
 * again after a loss; the outcome is guarded by the publication's lock.
 */
final class Invitation {
    final Outflow outflow;

    /** Tells the subscriber, after a redial, that this is the same publisher. */
    final long identity = Wishes.newIdentity();

    /** Why events can no longer go where this once led. */
    @Nullable
    TidegateException absence;

    private final Contact contact;
    private final Loop loop;
    private final Timer expiry;
    private Deadline deadline = Deadline.after(Duration.ZERO);
    private @Nullable PeerSubscribers advertisedAt;
    private long advert;

    /** Counts attempts, so that the outcome of a dial that was given up is ignored. */
    private int attempt;

    private boolean trying;

    /** The deadline of a {@code connect} that found an attempt under way, which may be a redial with less time. */
    private @Nullable Deadline extension;

    private @Nullable Session subscribed;
    /** How the last attempt ended: with a connection, even if its subscriber has left since, or else with a failure. */
    private @Nullable Session reached;

    private @Nullable TidegateException failure;

    private Invitation(Outflow outflow, Contact contact) {
        this.outflow = outflow;
        this.contact = contact;
        this.loop = outflow.shared.loop();
        this.expiry = loop.timer(this::expire);
    }

    /** Invites whoever subscribes at a contact, unless somebody there has, and waits for that. */
    static Connection connect(Outflow outflow, Contact contact) {
        return outflow.read(() -> {
                    outflow.checkOpen();
                    List<Invitation> all = outflow.roster.invitations;
                    Invitation invitation = all.stream()
                            .filter(known -> known.contact.equals(contact))
                            .findAny()
                            .orElse(null);
                    if (invitation == null) {
                        invitation = new Invitation(outflow, contact);
                        all.add(invitation);
                    }
                    Duration timeout = outflow.settings.get(OpenKeys.CONNECT_TIMEOUT);
                    invitation.extension = invitation.trying ? Deadline.after(timeout) : null;
                    invitation.tryFor(timeout);
                    return invitation;
                })
                .await();
    }

    /** Needs the lock. */
    void accepted(Session session) {
        subscribed = session;
        reached = session;
        trying = false;
        extension = null;
        absence = null;
        expiry.cancel();
        outflow.roster.review();
    }

    /** One of its channels has ended, perhaps by being refused. Needs the lock. */
    void channelGone(@Nullable TidegateException refusal) {
        if (outflow.roster.hasChannel(this)) {
            return;
        }
        subscribed = null;
        if (refusal != null && trying) {
            outflow.roster.refusal = null;
            loop.execute(() -> fail(refusal));
        }
    }

    void connectionLost() {
        advertisedAt = null;
        boolean again = outflow.read(() -> {
            boolean underWay = trying;
            subscribed = null;
            if (outflow.roster.awaits(this)) {
                tryFor(Keys.redialTimeout(outflow.settings));
            }
            return underWay;
        });
        if (again) {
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

    /** Needs the lock. */
    private void tryFor(Duration timeout) {
        if (subscribed == null && !trying) {
            trying = true;
            loop.execute(() -> {
                deadline = Deadline.after(timeout);
                dial();
            });
        }
    }

    /** The dial and the loop's timer keep the deadline, as they know the cause. */
    private Connection await() {
        while (true) {
            long seen = outflow.changed.epoch();
            Optional<Session> session = outflow.read(() -> {
                outflow.checkOpen();
                if (!trying && reached == null) {
                    throw FailureLog.rethrown(Objects.requireNonNull(failure), 0);
                }
                return Optional.ofNullable(trying ? null : reached);
            });
            if (session.isPresent()) {
                return session.get();
            }
            loop.sleep(outflow.changed, seen, Long.MAX_VALUE);
        }
    }

    private void dial() {
        int mine = ++attempt;
        expiry.cancel();
        if (advertisedAt != null) {
            expiry.set(deadline.remaining());
            return;
        }
        outflow.shared
                .connections()
                .dial(
                        contact,
                        outflow.settings,
                        deadline,
                        outflow.read(() -> reached != null),
                        session -> {
                            if (attempt == mine) {
                                advertisedAt = (PeerSubscribers) session.outbound();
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
        if (outflow.read(() -> trying)) {
            fail(new DeadlineException("reached " + contact + ", but nobody there subscribed to stream "
                    + outflow.stream + " within " + deadline + " (connect-timeout)"));
        }
    }

    private void fail(TidegateException why) {
        withdraw();
        outflow.change(() -> {
            Deadline later = extension;
            extension = null;
            if (later != null && later.remaining() > 0 && why instanceof DeadlineException) {
                deadline = later;
                loop.execute(this::dial);
                return;
            }
            trying = false;
            failure = why;
            reached = null;
            if (absence == null && !outflow.roster.awaits(this)) {
                outflow.roster.invitations.remove(this);
            }
        });
    }
}
