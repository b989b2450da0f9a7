package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Timer;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.channels.Channel;
import java.nio.channels.SelectionKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Accepts callers and bounds their unfinished handshakes. It belongs to the opener's thread. */
final class Listener implements HandshakeDriver.Owner {
    static final int MAX_UNFINISHED = 256;

    private static final int ACCEPTS_PER_TURN = 32;
    private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    private static final long GRACE = TimeUnit.SECONDS.toNanos(1);
    /** Gets through Linux's default backlog of 4096 in well under the time that a dialler waits to be greeted. */
    private static final long CROWDED_GRACE = TimeUnit.MILLISECONDS.toNanos(250);

    private static final long WARNING_PERIOD = TimeUnit.MINUTES.toNanos(1);
    private static final int WARNINGS_PER_PERIOD = 32;

    final BoundSocket bound;
    private final OpenerContext context;
    private final OpenerThreads threads;

    private final AttrList settings;
    private final SharedKey key;
    private final Consumer<Opened> accepted;
    private final long limit;
    private final Timer resume;
    /** Each with its caller's address, oldest first. */
    private final Map<HandshakeDriver, String> unfinished = new LinkedHashMap<>();

    /** The sockets of callers that proved the key. Closed ones go whenever the list has doubled, or is full. */
    private final List<Channel> admitted = new ArrayList<>();

    private long pruneAt;
    private final Set<String> warned = new HashSet<>();
    private long warnedSince;
    /** How many callers were dropped to make room since the backlog was last empty. */
    private long evicted;

    private final List<SelectionKey> registrations = new ArrayList<>();

    Listener(
            OpenerContext context,
            OpenerThreads threads,
            BoundSocket bound,
            AttrList settings,
            SharedKey key,
            Consumer<Opened> accepted) {
        this.context = context;
        this.threads = threads;
        this.bound = bound;
        this.resume = threads.loop.timer(() -> setInterest(SelectionKey.OP_ACCEPT));
        this.settings = settings;
        this.key = key;
        this.accepted = accepted;
        this.warnedSince = threads.loop.now();
        this.limit = Math.max(GRACE, Deadline.nanos(settings.get(HandshakeKeys.CONNECT_TIMEOUT)));
    }

    void start() {
        try {
            for (Acceptor acceptor : bound.acceptors()) {
                registrations.add(threads.loop
                        .sockets()
                        .watch(acceptor.channel(), SelectionKey.OP_ACCEPT, () -> acceptSome(acceptor)));
            }
        } catch (IOException e) {
            Faults.LOG.error("Cannot accept connections: {}", Faults.describe(e));
        }
    }

    /** Drops the unfinished handshakes, and frees the port. */
    void stop() {
        assert threads.loop.inLoop();
        unfinished.keySet().forEach(HandshakeDriver::cancel);
        unfinished.clear();
        resume.cancel();
        for (SelectionKey watched : registrations) {
            Faults.close(() -> threads.loop.sockets().release(watched));
        }
        bound.acceptors().forEach(Faults::close);
    }

    @Override
    public @Nullable String admit(Wire wire) {
        long most = settings.get(HandshakeKeys.CONNECTION_LIMIT);
        if (admitted.size() >= Math.min(pruneAt, most)) {
            admitted.removeIf(channel -> !channel.isOpen());
            pruneAt = 2L * admitted.size();
        }
        if (admitted.size() >= most) {
            return "the listener has reached its connection-limit of " + most
                    + "; close a connection to it, or raise connection-limit there";
        }
        admitted.add(wire.channel());
        return null;
    }

    @Override
    public void opened(HandshakeDriver driver, Opened opened) {
        unfinished.remove(driver);
        try {
            accepted.accept(opened);
        } catch (RuntimeException e) {
            opened.discard();
            warn("accepted", "Dropped the connection from " + opened.peer() + ": " + Faults.describe(e));
        }
    }

    @Override
    public void failed(HandshakeDriver driver, OpenFailure failure) {
        String line = "Refused a connection from " + unfinished.remove(driver) + ": " + failure.reason();
        // Port probes, and diallers that reached us first by another address, close without sending anything.
        if (failure.kind() == Kind.PASSING && !driver.isProved()) {
            Faults.LOG.debug("{}", line);
        } else {
            warn(driver.peerRun() + failure.reason(), line);
        }
    }

    private void acceptSome(Acceptor acceptor) {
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
                var driver = new HandshakeDriver(context, threads, wire, false, settings, key, null, this);
                unfinished.put(driver, Text.printable(wire.peerAddress()));
                driver.start(limit);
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
        for (HandshakeDriver driver : unfinished.keySet()) {
            if (!driver.isProved() && driver.age() > grace) {
                evicted++;
                driver.cancel();
                unfinished.remove(driver);
                return true;
            }
        }
        return false;
    }

    private void pause() {
        setInterest(0);
        resume.set(PAUSE);
    }

    private void setInterest(int operations) {
        registrations.forEach(registration -> registration.interestOps(operations));
    }

    /** A caller that retries, or a crowd of strangers, must not flood the log. */
    private void warn(String topic, String line) {
        if (threads.loop.now() - warnedSince > WARNING_PERIOD) {
            warned.clear();
            warnedSince = threads.loop.now();
        }
        if (warned.size() < WARNINGS_PER_PERIOD && warned.add(topic)) {
            Faults.LOG.warn("{}", line);
        } else {
            Faults.LOG.debug("{}", line);
        }
    }
}
