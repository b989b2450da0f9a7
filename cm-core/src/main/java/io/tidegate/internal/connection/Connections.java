package io.tidegate.internal.connection;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.loop.Source;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.open.Opened;
import io.tidegate.internal.open.Opener;
import io.tidegate.spi.Carrier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A manager's open connections, and the dialling that reuses them. It belongs to the loop. */
@SuppressWarnings("FutureReturnValueIgnored") // each callback passes its outcome on
public final class Connections {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);

    /** A shared dial that failed this close to one's own deadline has used that up too. */
    private static final long LAST_MOMENT_NANOS = 50_000_000;

    private final Loop loop;
    private final Opener opener;
    private final Flusher flusher;
    private final Sides sides;
    private final Notices notices;
    private final Consumer<Session> onOpened;
    private final List<Session> sessions = new CopyOnWriteArrayList<>();
    private final Set<Carrier> polled = new HashSet<>();
    private final Map<Route, Session> dialled = new HashMap<>();
    private final Map<Route, Attempt> dialling = new HashMap<>();
    private final Signal changed = new Signal();
    private boolean closing;

    /** Where a dial goes, and the settings that decide which link it gets. */
    private record Route(Contact contact, AttrList wishes) {}

    private record Attempt(Deadline deadline, CompletableFuture<Session> session) {}

    /** The loop must not have started. */
    public Connections(Loop loop, Opener opener, Sides sides, Notices notices, Consumer<Session> onOpened) {
        this.notices = notices;
        this.loop = loop;
        this.opener = opener;
        this.sides = sides;
        this.onOpened = onOpened;
        this.flusher = new Flusher(loop);
        loop.add(flusher);
    }

    /** From any thread. */
    public List<Session> all() {
        return sessions;
    }

    /** Returns the signal of a connection's end. From any thread. */
    public Signal changed() {
        return changed;
    }

    /** Has the loop poll a carrier from now on. */
    public void poll(Carrier carrier) {
        if (polled.add(carrier)) {
            loop.add(new CarrierSource(carrier));
        }
    }

    /** Takes over a connection whose handshake is done, and returns null if it could not be started. */
    public @Nullable Session adopt(Opened opened) {
        try {
            if (!closing) {
                var session = new Session(loop, flusher, opened, sides, this::closed);
                sessions.add(session);
                poll(opened.carrier());
                onOpened.accept(session);
                LOG.info("connected over {}", session);
                notices.tell(Notice.Kind.PEER_CONNECTED, session.peer(), null, "connected over " + session);
                return session;
            }
        } catch (RuntimeException e) {
            LOG.warn(
                    "cannot start {} to {}: {}",
                    opened.transport(),
                    opened.peer().name(),
                    Session.describe(e));
        }
        opened.discard();
        return null;
    }

    /**
     * Finds or dials a connection. One of the callbacks runs, in the loop, and perhaps before this returns. A failure
     * is a {@link TidegateException}.
     */
    public void dial(
            Contact contact,
            AttrList settings,
            Deadline deadline,
            boolean redial,
            Consumer<Session> onConnected,
            Consumer<TidegateException> onFailed) {
        var route = new Route(contact, opener.route(settings));
        Session known = dialled.get(route);
        if (closing) {
            onFailed.accept(new ClosedException("the manager is closed"));
        } else if (known != null && known.isOpen()) {
            onConnected.accept(known);
        } else {
            Attempt running = dialling.get(route);
            boolean shared = running != null && running.deadline.remaining() <= deadline.remaining();
            Attempt attempt = running != null && shared ? running : begin(route, settings, deadline, redial);
            attempt.session.whenComplete((session, failure) -> {
                boolean timeLeft = deadline.remaining() > LAST_MOMENT_NANOS;
                if (failure == null && session.isOpen()) {
                    onConnected.accept(session);
                } else if (failure == null || (shared && timeLeft && failure instanceof DeadlineException)) {
                    loop.execute(() -> dial(contact, settings, deadline, redial, onConnected, onFailed));
                } else {
                    onFailed.accept((TidegateException) failure);
                }
            });
        }
    }

    public boolean isClosing() {
        return closing;
    }

    /** Refuses new connections, and asks every peer to close. */
    public void sayGoodbye() {
        closing = true;
        sessions.forEach(Session::sayGoodbye);
    }

    private Attempt begin(Route route, AttrList settings, Deadline deadline, boolean redial) {
        var attempt = new Attempt(deadline, new CompletableFuture<>());
        dialling.put(route, attempt);
        opener.dial(route.contact, settings, deadline.rounded(), redial)
                .whenComplete((opened, failure) -> loop.execute(() -> finish(route, attempt, opened, failure)));
        return attempt;
    }

    private void finish(Route route, Attempt attempt, @Nullable Opened opened, @Nullable Throwable failure) {
        dialling.remove(route, attempt);
        Session session = opened == null ? null : adopt(opened);
        if (session != null) {
            Session kept = keepOne(route, session);
            dialled.put(route, kept);
            attempt.session.complete(kept);
            return;
        }
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof TidegateException known) {
            attempt.session.completeExceptionally(known);
        } else {
            String why =
                    closing ? "the manager is closed" : cause == null ? "its link did not start" : cause.getMessage();
            attempt.session.completeExceptionally(
                    new TidegateException("cannot connect to " + route.contact + ": " + why, cause));
        }
    }

    /** Two contacts may lead to one peer, which shows only after the handshake. */
    private Session keepOne(Route route, Session fresh) {
        if (opener.encrypts()) {
            return fresh; // a peer's id is its own claim, and must not stand in for the host name that was verified
        }
        for (Map.Entry<Route, Session> entry : dialled.entrySet()) {
            Session older = entry.getValue();
            if (older.isOpen()
                    && older.peer().id().equals(fresh.peer().id())
                    && entry.getKey().wishes.equals(route.wishes)) {
                fresh.sayGoodbye();
                return older;
            }
        }
        return fresh;
    }

    private void closed(Session session) {
        Notice.Kind kind = session.endedInOrder() ? Notice.Kind.PEER_LEFT : Notice.Kind.PEER_LOST;
        String how = closing ? "this manager was closed" : session.endReason();
        notices.tell(
                closing ? Notice.Kind.PEER_LEFT : kind,
                session.peer(),
                null,
                "disconnected from " + session.who() + ": " + how);
        sessions.remove(session);
        dialled.values().removeIf(known -> known == session);
        changed.raise();
    }

    private record CarrierSource(Carrier carrier) implements Source {
        @Override
        public boolean poll() {
            return carrier.poll();
        }

        @Override
        public long prepareToSleep() {
            return carrier.prepareToSleep();
        }

        @Override
        public void awake() {
            carrier.awake();
        }
    }
}
