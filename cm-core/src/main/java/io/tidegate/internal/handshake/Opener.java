package io.tidegate.internal.handshake;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Futures;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Connector;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Opens one manager's connections, on a thread of its own so that strangers cannot disturb working peers. That thread
 * starts at the first listen or dial. Thread-safe: the mutable fields are guarded by {@code this}.
 *
 * <p>The consumer of accepted connections, and whatever depends on a dial's future, run on the opener's thread and
 * must not block. Settings passed to a method override the manager's.
 */
public final class Opener {
    private static final long STOP_SECONDS = 5;

    private final AttrList managerSettings;
    private final OpenerContext context;
    private final Consumer<Opened> accepted;
    /** Belongs to the opener's thread. */
    private final Set<Dial> dials = new HashSet<>();

    private @Nullable OpenerThreads threads;

    private volatile @Nullable Listener listener;
    private boolean listenCalled;
    private boolean closed;

    /**
     * Creates an opener, which holds nothing until it is used.
     *
     * @param connectors best first
     * @param carriers by transport name, best first
     * @param accepted takes over each connection that a peer dialled
     */
    public Opener(
            AttrList managerSettings,
            List<Connector> connectors,
            Map<String, Carrier> carriers,
            Consumer<Opened> accepted) {
        this.managerSettings = managerSettings;
        this.context = new OpenerContext(
                ManagerIdentity.create(managerSettings),
                List.copyOf(connectors),
                new Carriers(carriers),
                new Keyring(System.getenv()),
                Collections.synchronizedMap(new WeakHashMap<>()));
        this.accepted = accepted;
    }

    /** Returns this run's identity. */
    public String id() {
        return context.identity().run();
    }

    /** Returns the name under which peers know this manager. */
    public String name() {
        return context.identity().name();
    }

    /** Starts to listen, and returns the contact. It may be called again only after it has failed. */
    public Contact listen(AttrList settings) {
        AttrList merged = merge(settings);
        check(merged);
        context.carriers().warnOfAbsent(merged);
        synchronized (this) {
            if (closed) {
                throw new ClosedException("cannot listen: the manager is closed");
            }
            if (listenCalled) {
                throw new IllegalStateException(
                        "a manager listens once; for several ports, give address a list, as in a|b");
            }
            listenCalled = true;
        }
        BoundSocket bound = null;
        try {
            SharedKey key = context.keyring().keyFor(merged);
            bound = BoundSocket.open(context, merged);
            startListening(bound, merged, key);
            return bound.contact();
        } catch (RuntimeException e) {
            if (bound != null) {
                bound.removeFile();
                bound.acceptors().forEach(Faults::close);
            }
            synchronized (this) {
                listenCalled = false;
            }
            throw e;
        }
    }

    /**
     * Dials until the timeout. The future fails with {@code DeadlineException}, or at once with another {@code
     * TidegateException} if retrying cannot help. Cancelling it stops the dial.
     */
    public CompletableFuture<Opened> dial(Contact contact, AttrList settings, Duration timeout) {
        return dial(contact, settings, Deadline.after(timeout), false);
    }

    /** The same; but a {@code redial} outlasts any refusal, as another program may have the address for a while. */
    public CompletableFuture<Opened> dial(Contact contact, AttrList settings, Deadline deadline, boolean redial) {
        AttrList merged = merge(settings);
        var result = new CompletableFuture<Opened>();
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(closedWhileDialling());
            }
            OpenerThreads running = threads();
            running.execute(() ->
                    begin(running, new Dial(context, running, contact, merged, deadline, redial, result), result));
        }
        return result;
    }

    /** Returns the listener's other addresses, at which a peer that has come to this one may open rails. */
    public List<String> addressesBeside(String own) {
        Listener running = listener;
        return running == null
                ? List.of()
                : running.bound.contact().attributes().get(ContactFile.ADDRESS).stream()
                        .filter(address -> !address.equals(own) && isHostOnly(address) == isHostOnly(own))
                        .toList();
    }

    private boolean isHostOnly(String address) {
        return context.connectorFor(address)
                .filter(connector -> connector.isHostOnly(address))
                .isPresent();
    }

    /** Notes why a connection that was dialled has ended, for the message of a redial that has no time left. */
    public void noteLoss(Contact contact, String cause) {
        context.noteFailure(contact, cause);
    }

    /** Returns just the settings that decide which link a dial yields. Equal routes can share a connection. */
    public AttrList route(AttrList settings) {
        return context.carriers().route(merge(settings));
    }

    /** Returns whether this manager's connections are encrypted. */
    public boolean encrypts() {
        return !Encryption.asked(context, managerSettings).isEmpty();
    }

    /** Returns the names of a call's settings that ask for encryption, which only a whole manager can have. */
    public Collection<String> encryption(AttrList call) {
        return Encryption.asked(context, call).names();
    }

    /** Throws {@link AttrException} for settings with which no connection could work. */
    public void check(AttrList settings) {
        AttrList merged = merge(settings);
        context.carriers().check(merged);
        if (Deadline.nanos(merged.get(HandshakeKeys.PEER_TIMEOUT)) == 0) {
            throw new AttrException("bad attribute peer-timeout: expected more than zero, or forever");
        }
    }

    /** Returns every transport and provider, best first, and whether it works here. It may load native code. */
    public List<TransportStatus> survey() {
        return context.carriers().survey();
    }

    /** Removes the contact file, frees the port and drops unfinished inbound handshakes. Dials go on. */
    public void stopListening() {
        Listener stopping = listener;
        if (stopping != null) {
            stopping.bound.removeFile();
            var stopped = new CompletableFuture<Boolean>();
            OpenerThreads running = threads();
            if (running.execute(stopping::stop)
                    && running.execute(() -> stopped.complete(true))
                    && !running.loop.inLoop()) {
                Futures.await(stopped, Duration.ofSeconds(STOP_SECONDS));
            }
        }
    }

    /** Stops listening and fails the dials. Once it returns, nothing more is accepted and no carrier is called. */
    public void close() {
        OpenerThreads running;
        synchronized (this) {
            closed = true;
            running = threads;
        }
        stopListening();
        if (running != null) {
            running.close(() -> dials.forEach(dial -> dial.abort(closedWhileDialling())));
        }
    }

    private AttrList merge(AttrList settings) {
        return Encryption.confine(context, managerSettings.merge(settings));
    }

    private synchronized void startListening(BoundSocket bound, AttrList settings, SharedKey key) {
        if (closed) {
            throw new ClosedException("cannot listen: the manager is closed");
        }
        OpenerThreads running = threads();
        listener = new Listener(context, running, bound, settings, key, accepted);
        running.execute(listener::start);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only posts a task, and cannot fail.
    private void begin(OpenerThreads running, Dial dial, CompletableFuture<Opened> result) {
        dials.add(dial);
        dial.start();
        result.whenComplete((opened, failure) -> running.execute(() -> {
            dials.remove(dial);
            dial.stop();
        }));
    }

    private synchronized OpenerThreads threads() {
        if (threads == null) {
            threads = new OpenerThreads();
        }
        return threads;
    }

    private static ClosedException closedWhileDialling() {
        return new ClosedException("cannot connect: the manager is closed");
    }
}
