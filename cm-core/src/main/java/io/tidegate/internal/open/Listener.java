package io.tidegate.internal.open;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.open.OpenFailure.Kind;
import io.tidegate.internal.text.Text;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Accepts callers and bounds their unfinished handshakes. It belongs to the opener's thread. */
final class Listener implements Exchange.Owner {
    static final int MAX_UNFINISHED = 256;

    private static final int ACCEPTS_PER_TURN = 32;
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long GRACE = TimeUnit.SECONDS.toNanos(1);
    /** Gets through Linux's default backlog of 4096 in well under the time that a dialler waits to be greeted. */
    private static final long CROWDED_GRACE = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long WARNING_PERIOD = TimeUnit.MINUTES.toNanos(1);
    private static final int WARNINGS_PER_PERIOD = 32;

    private final Context context;
    private final Reactor reactor;
    private final Acceptor acceptor;
    private final AttrList settings;
    private final SharedKey key;
    private final Consumer<Opened> accepted;
    private final long limit;
    /** Each with its caller's address, oldest first. */
    private final Map<Exchange, String> unfinished = new LinkedHashMap<>();

    private final Set<String> warned = new HashSet<>();
    private long warnedSince;
    /** How many callers were dropped to make room since the backlog was last empty. */
    private long evicted;

    private Reactor.@Nullable Timer resume;
    private @Nullable SelectionKey registration;

    Listener(
            Context context,
            Reactor reactor,
            Acceptor acceptor,
            AttrList settings,
            SharedKey key,
            Consumer<Opened> accepted) {
        this.context = context;
        this.reactor = reactor;
        this.acceptor = acceptor;
        this.settings = settings;
        this.key = key;
        this.accepted = accepted;
        this.limit = Math.max(GRACE, Reactor.nanos(settings.get(OpenKeys.CONNECT_TIMEOUT)));
    }

    void start() {
        try {
            SelectionKey watched = reactor.watch(acceptor.channel(), SelectionKey.OP_ACCEPT, this::acceptSome);
            registration = watched;
            resume = reactor.timer(() -> watched.interestOps(SelectionKey.OP_ACCEPT));
        } catch (IOException e) {
            Faults.LOG.error("Cannot accept connections: {}", Faults.describe(e));
        }
    }

    /** Drops the unfinished handshakes, and runs a task once the port is free. */
    void stop(Runnable then) {
        unfinished.keySet().forEach(Exchange::cancel);
        unfinished.clear();
        Runnable close = () -> {
            Faults.close(acceptor);
            then.run();
        };
        if (registration == null || resume == null) {
            close.run();
        } else {
            resume.cancel();
            reactor.release(registration, close);
        }
    }

    @Override
    public void opened(Exchange exchange, Opened opened) {
        unfinished.remove(exchange);
        try {
            accepted.accept(opened);
        } catch (RuntimeException e) {
            opened.discard();
            warn("accepted", "Dropped the connection from " + opened.peer() + ": " + Faults.describe(e));
        }
    }

    @Override
    public void failed(Exchange exchange, OpenFailure failure) {
        String line = "Refused a connection from " + unfinished.remove(exchange) + ": " + failure.reason();
        // Port probes, and diallers that reached us first by another address, leave without a word.
        if (failure.kind() == Kind.PASSING && !exchange.isProved()) {
            Faults.LOG.debug("{}", line);
        } else {
            warn(exchange.peerRun() + failure.reason(), line);
        }
    }

    private void acceptSome() {
        try {
            for (int i = 0; i < ACCEPTS_PER_TURN; i++) {
                if (unfinished.size() >= MAX_UNFINISHED && !evictOne()) {
                    pause();
                    return;
                }
                Wire wire = acceptor.accept();
                if (wire == null) {
                    evicted = 0;
                    return;
                }
                var greeting = Greeting.of(
                        false,
                        key.isSet(),
                        Encryption.isWanted(wire, settings),
                        context.identity().run());
                var exchange =
                        new Exchange(context, reactor, wire, false, settings, new Handshake(greeting, key, null), this);
                unfinished.put(exchange, Text.printable(wire.peerAddress()));
                exchange.start(limit);
            }
        } catch (IOException | RuntimeException e) {
            // With no descriptor left, the caller stays in the backlog and the selector would spin.
            warn("accept", "Cannot accept a connection: " + Faults.describe(e));
            pause();
        }
    }

    /** Makes room by dropping the oldest caller that has had its chance to prove the key. */
    private boolean evictOne() {
        long grace = evicted < MAX_UNFINISHED ? GRACE : CROWDED_GRACE;
        for (Exchange exchange : unfinished.keySet()) {
            if (!exchange.isProved() && exchange.age() > grace) {
                evicted++;
                exchange.cancel();
                unfinished.remove(exchange);
                return true;
            }
        }
        return false;
    }

    private void pause() {
        if (registration != null && resume != null) {
            registration.interestOps(0);
            resume.after(PAUSE);
        }
    }

    /** A caller that retries, or a crowd of strangers, must not flood the log. */
    private void warn(String topic, String line) {
        if (reactor.now() - warnedSince > WARNING_PERIOD) {
            warned.clear();
            warnedSince = reactor.now();
        }
        if (warned.size() < WARNINGS_PER_PERIOD && warned.add(topic)) {
            Faults.LOG.warn("{}", line);
        } else {
            Faults.LOG.debug("{}", line);
        }
    }
}
