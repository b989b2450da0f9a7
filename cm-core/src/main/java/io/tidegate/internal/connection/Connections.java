package io.tidegate.internal.connection;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.handshake.Opened;
import io.tidegate.internal.handshake.Opener;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.PollSource;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.task.Notices;
import io.tidegate.spi.Carrier;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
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
    private final FrameHandlers sides;
    private final Notices notices;
    private final Consumer<PeerConnection> onOpened;
    private final List<PeerConnection> open = new CopyOnWriteArrayList<>();
    private final Set<Carrier> polled = new HashSet<>();
    private final Map<Route, PeerConnection> dialled = new HashMap<>();
    /** A lost connection is dialled again at its rails' addresses too. */
    private final Map<Route, Contact> byRails = new HashMap<>();

    private final Map<Route, Attempt> dialling = new HashMap<>();
    private final Signal changed = new Signal();
    private boolean closing;

    /** Where a dial goes, and the settings that decide which link it gets. */
    private record Route(Contact contact, AttrList wishes) {}

    private record Attempt(Deadline deadline, boolean redial, CompletableFuture<PeerConnection> connection) {}

    public Connections(
            Loop loop,
            Flusher flusher,
            Opener opener,
            FrameHandlers sides,
            Notices notices,
            Consumer<PeerConnection> onOpened) {
        this.notices = notices;
        this.loop = loop;
        this.opener = opener;
        this.sides = sides;
        this.onOpened = onOpened;
        this.flusher = flusher;
    }

    /** From any thread. */
    public List<PeerConnection> all() {
        return open;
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
    public @Nullable PeerConnection adopt(Opened opened) {
        try {
            if (opened.settings().has(HandshakeKeys.RAIL)) {
                adoptRail(opened);
                return null;
            } else if (!closing) {
                var connection = new PeerConnection(loop, flusher, opened, sides, this);
                open.add(connection);
                poll(opened.carrier());
                onOpened.accept(connection);
                connection.railKeeper().start();
                LOG.info("connected over {}", connection);
                notices.tell(Notice.Kind.PEER_CONNECTED, connection.peer(), null, "connected over " + connection);
                return connection;
            }
        } catch (RuntimeException e) {
            LOG.warn(
                    "cannot start {} to {}: {}",
                    opened.transport(),
                    opened.peer().name(),
                    PeerConnection.describe(e));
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
            Consumer<PeerConnection> onConnected,
            Consumer<TidegateException> onFailed) {
        assert loop.inLoop();
        var route = new Route(contact, opener.route(settings));
        PeerConnection known = dialled.get(route);
        if (closing) {
            onFailed.accept(new ClosedException("the manager is closed"));
        } else if (known != null && known.isOpen()) {
            onConnected.accept(known);
        } else {
            Attempt running = dialling.get(route);
            boolean shared =
                    running != null && running.redial == redial && running.deadline.remaining() <= deadline.remaining();
            Attempt attempt = running != null && shared ? running : begin(route, settings, deadline, redial);
            attempt.connection.whenComplete((connection, failure) -> {
                boolean timeLeft = deadline.remaining() > LAST_MOMENT_NANOS;
                if (failure == null && connection.isOpen()) {
                    onConnected.accept(connection);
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
        open.forEach(PeerConnection::sayGoodbye);
    }

    private void adoptRail(Opened opened) {
        Optional<Rails> main = open.stream()
                .map(PeerConnection::railKeeper)
                .filter(rails -> rails.wants(opened))
                .findAny();
        if (main.isPresent()) {
            main.get().add(opened, new PeerConnection(loop, flusher, opened, sides, this));
        } else {
            opened.discard();
        }
    }

    /** Dials a rail, which is adopted as any connection is. The failure is told in the loop. */
    CompletableFuture<Opened> dialRail(
            Contact contact, AttrList settings, BooleanSupplier isUp, Consumer<String> onFailed) {
        CompletableFuture<Opened> dial = opener.dial(contact, settings, settings.get(HandshakeKeys.CONNECT_TIMEOUT));
        dial.whenComplete((opened, failure) -> loop.execute(() -> {
            if (failure == null) {
                adopt(opened);
            }
            if (!isUp.getAsBoolean()) {
                onFailed.accept(failure == null ? "its link did not start" : String.valueOf(failure.getMessage()));
            }
        }));
        return dial;
    }

    List<String> addressesBeside(String own) {
        return opener.addressesBeside(own);
    }

    /** From any thread. */
    void fellBack(PeerConnection connection, String how) {
        String text = "on the connection to " + connection.who() + ", " + Text.printable(how);
        LOG.warn("{}", text);
        loop.execute(() -> notices.tell(Notice.Kind.FELL_BACK, connection.peer(), null, text));
    }

    private Attempt begin(Route route, AttrList settings, Deadline deadline, boolean redial) {
        var attempt = new Attempt(deadline, redial, new CompletableFuture<>());
        dialling.put(route, attempt);
        opener.dial(redial ? byRails.getOrDefault(route, route.contact) : route.contact, settings, deadline, redial)
                .whenComplete((opened, failure) -> loop.execute(() -> finish(route, attempt, opened, failure)));
        return attempt;
    }

    private void finish(Route route, Attempt attempt, @Nullable Opened opened, @Nullable Throwable failure) {
        dialling.remove(route, attempt);
        PeerConnection connection = opened == null ? null : adopt(opened);
        if (connection != null) {
            PeerConnection kept = keepOne(route, connection);
            dialled.put(route, kept);
            byRails.remove(route);
            attempt.connection.complete(kept);
            return;
        }
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof TidegateException known) {
            attempt.connection.completeExceptionally(known);
        } else {
            String why =
                    closing ? "the manager is closed" : cause == null ? "its link did not start" : cause.getMessage();
            attempt.connection.completeExceptionally(
                    new TidegateException("cannot connect to " + route.contact + ": " + why, cause));
        }
    }

    /** Two dials may lead to one peer, which shows only after the handshake. */
    private PeerConnection keepOne(Route route, PeerConnection fresh) {

        for (Map.Entry<Route, PeerConnection> entry : dialled.entrySet()) {
            PeerConnection older = entry.getValue();
            // A peer's id is its own claim, and must not stand in for a host name that was verified.
            boolean comparable = !opener.encrypts() || entry.getKey().equals(route);
            if (comparable
                    && older.isOpen()
                    && older.peer().id().equals(fresh.peer().id())
                    && entry.getKey().wishes.equals(route.wishes)) {
                fresh.sayGoodbye();
                return older;
            }
        }
        return fresh;
    }

    void closed(PeerConnection connection) {
        if (!open.contains(connection)) {
            return; // a rail, of which its connection tells
        }
        Notice.Kind kind = connection.endedInOrder() ? Notice.Kind.PEER_LEFT : Notice.Kind.PEER_LOST;
        String how = closing ? "this manager was closed" : connection.endReason();
        notices.tell(
                closing ? Notice.Kind.PEER_LEFT : kind,
                connection.peer(),
                null,
                "disconnected from " + connection.who() + ": " + how);
        open.remove(connection);
        dialled.forEach((route, known) -> {
            if (known == connection) {
                opener.noteLoss(route.contact, how);
                connection.railKeeper().widen(route.contact).ifPresent(wider -> byRails.put(route, wider));
            }
        });
        dialled.values().removeIf(known -> known == connection);
        changed.raise();
    }

    private record CarrierSource(Carrier carrier) implements PollSource {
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
