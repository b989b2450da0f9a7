package io.tidegate.internal.open;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Futures;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Connector;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
    private final Context context;
    private final Consumer<Opened> accepted;
    /** Belongs to the opener's thread. */
    private final Set<Dial> dials = new HashSet<>();

    private @Nullable Reactor reactor;
    private @Nullable Binding binding;
    private @Nullable Listener listener;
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
        this.context = new Context(
                Identity.create(), List.copyOf(connectors), new Carriers(carriers), new Keyring(System.getenv()));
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
                throw new IllegalStateException("a manager listens once, on one port; open another for a second port");
            }
            listenCalled = true;
        }
        Binding bound = null;
        try {
            SharedKey key = context.keyring().keyFor(merged);
            bound = Binding.open(context, merged);
            startListening(bound, merged, key);
            return bound.contact();
        } catch (RuntimeException e) {
            if (bound != null) {
                bound.removeFile();
                Faults.close(bound.acceptor());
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
        return dial(contact, settings, timeout, false);
    }

    /** The same; but a {@code redial} also goes on while no transport works, as one did before. */
    public CompletableFuture<Opened> dial(Contact contact, AttrList settings, Duration timeout, boolean redial) {
        AttrList merged = merge(settings);
        var result = new CompletableFuture<Opened>();
        synchronized (this) {
            if (closed) {
                return CompletableFuture.failedFuture(closedWhileDialling());
            }
            Reactor running = reactor();
            running.execute(
                    () -> begin(running, new Dial(context, running, contact, merged, timeout, redial, result), result));
        }
        return result;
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
        if (Reactor.nanos(merged.get(OpenKeys.PEER_TIMEOUT)) == 0) {
            throw new AttrException("bad attribute peer-timeout: expected more than zero, or forever");
        }
    }

    /** Returns every transport and provider, best first, and whether it works here. It may load native code. */
    public List<TransportStatus> survey() {
        return context.carriers().survey();
    }

    /** Removes the contact file, frees the port and drops unfinished inbound handshakes. Dials go on. */
    public void stopListening() {
        Binding bound;
        Listener stopping;
        Reactor running;
        synchronized (this) {
            bound = binding;
            stopping = listener;
            running = reactor;
            binding = null;
        }
        if (bound == null || stopping == null || running == null) {
            return;
        }
        bound.removeFile();
        var stopped = new CompletableFuture<Boolean>();
        if (running.execute(() -> stopping.stop(() -> stopped.complete(true))) && !running.isOwnThread()) {
            Futures.await(stopped, Duration.ofSeconds(STOP_SECONDS));
        }
    }

    /** Stops listening and fails the dials. Once it returns, nothing more is accepted and no carrier is called. */
    public void close() {
        Binding bound;
        Listener stopping;
        Reactor running;
        synchronized (this) {
            closed = true;
            bound = binding;
            stopping = listener;
            running = reactor;
            binding = null;
        }
        if (bound != null) {
            bound.removeFile();
        }
        if (running != null) {
            running.close(() -> {
                if (stopping != null) {
                    stopping.stop(() -> {});
                }
                dials.forEach(dial -> dial.abort(closedWhileDialling()));
            });
        }
    }

    private AttrList merge(AttrList settings) {
        return Encryption.confine(context, managerSettings.merge(settings));
    }

    private synchronized void startListening(Binding bound, AttrList settings, SharedKey key) {
        if (closed) {
            throw new ClosedException("cannot listen: the manager is closed");
        }
        Reactor running = reactor();
        listener = new Listener(context, running, bound.acceptor(), settings, key, accepted);
        binding = bound;
        running.execute(listener::start);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only posts a task, and cannot fail.
    private void begin(Reactor running, Dial dial, CompletableFuture<Opened> result) {
        dials.add(dial);
        dial.start();
        result.whenComplete((opened, failure) -> running.execute(() -> {
            dials.remove(dial);
            dial.stop();
        }));
    }

    private Reactor reactor() {
        if (reactor == null) {
            reactor = Reactor.start();
        }
        return reactor;
    }

    private static ClosedException closedWhileDialling() {
        return new ClosedException("cannot connect: the manager is closed");
    }
}
