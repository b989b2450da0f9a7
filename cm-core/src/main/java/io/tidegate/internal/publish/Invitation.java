package io.tidegate.internal.publish;

import io.tidegate.Connection;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.open.OpenKeys;
import io.tidegate.internal.text.FailureLog;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A publication's standing wish to feed whoever subscribes at one contact. The loop dials and advertises; the outcome
 * is guarded by the publication's lock.
 */
final class Invitation {
    final Outflow outflow;

    private final Contact contact;
    private final Loop loop;
    private final Timer expiry;
    private final Deadline deadline;
    private @Nullable PeerSubscribers advertisedAt;
    private long advert;
    private boolean withdrawn;

    private @Nullable Session subscribed;
    private @Nullable TidegateException failure;

    /** The absence of the invitation that this one replaces, which lasts until this one has a subscriber. */
    private @Nullable TidegateException inherited;

    private boolean replaced;

    private Invitation(Outflow outflow, Contact contact) {
        this.outflow = outflow;
        this.contact = contact;
        this.loop = outflow.shared.loop();
        this.expiry = loop.timer(this::expire);
        this.deadline = Deadline.after(outflow.settings.get(OpenKeys.CONNECT_TIMEOUT));
    }

    /** Returns the publication's invitation to a contact, making a new one if it has none that works. */
    static Invitation of(Outflow outflow, Contact contact) {
        return outflow.read(() -> {
            outflow.checkOpen();
            TidegateException absence = null;
            for (Invitation known : outflow.invitations) {
                if (known.contact.equals(contact) && known.failure == null) {
                    return known;
                } else if (known.contact.equals(contact)) {
                    absence = known.absence();
                    known.replaced = true;
                    known.loop.execute(known::withdraw);
                }
            }
            var made = new Invitation(outflow, contact);
            made.inherited = absence;
            outflow.invitations.add(made);
            made.loop.execute(made::dial);
            return made;
        });
    }

    /** Waits for the first subscriber. The dial and the loop's timer keep the deadline, as they know the cause. */
    Connection await() {
        while (true) {
            long seen = outflow.changed.epoch();
            Optional<Session> session = outflow.read(() -> {
                if (subscribed == null && failure != null) {
                    throw FailureLog.rethrown(failure, 0);
                }
                outflow.checkOpen();
                return Optional.ofNullable(subscribed);
            });
            if (session.isPresent()) {
                return session.get();
            }
            loop.sleep(outflow.changed, seen, Long.MAX_VALUE);
        }
    }

    /** Returns why events can no longer go where this once led. Needs the lock. */
    @Nullable
    TidegateException absence() {
        return subscribed == null ? inherited : failure;
    }

    /** Needs the lock. */
    void accepted(Session session) {
        subscribed = session;
        failure = null;
        expiry.cancel();
        outflow.review();
    }

    /** Needs the lock. */
    void subscriberGone(TidegateException why, boolean hadAccepted) {
        boolean othersLeft = Stream.of(outflow.feeds).anyMatch(feed -> feed.invitation == this);
        if (othersLeft || (!hadAccepted && subscribed == null && why instanceof PeerLostException)) {
            return;
        }
        failure = why;
        outflow.review();
        if (subscribed == null) {
            outflow.refusal = null;
            loop.execute(this::withdraw);
        }
    }

    void connectionLost() {
        advertisedAt = null;
        if (outflow.read(() -> subscribed == null && failure == null)) {
            dial();
        }
    }

    void withdraw() {
        withdrawn = true;
        expiry.cancel();
        if (advertisedAt != null) {
            advertisedAt.withdraw(advert);
            advertisedAt = null;
        }
        outflow.change(() -> {
            if (replaced || absence() == null) {
                outflow.invitations.remove(this);
            }
            outflow.review();
        });
    }

    private void dial() {
        expiry.cancel();
        if (!withdrawn) {
            outflow.shared.connections().dial(contact, outflow.settings, deadline, this::advertise, this::fail);
        }
    }

    private void advertise(Session session) {
        if (!withdrawn) {
            advertisedAt = (PeerSubscribers) session.outbound();
            advert = advertisedAt.advertise(this);
            expiry.set(deadline.remaining());
        }
    }

    private void expire() {
        fail(new DeadlineException("reached " + contact + ", but nobody there subscribed to stream " + outflow.stream
                + " within " + deadline + " (connect-timeout)"));
    }

    private void fail(TidegateException why) {
        outflow.change(() -> failure = why);
        withdraw();
    }
}
