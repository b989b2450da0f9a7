package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import io.tidegate.internal.loop.Timer;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Drives one {@link Handshake} and its {@link Negotiation} over one wire, in either role. It belongs to the opener's
 * thread, which lends the negotiation to a worker for each message.
 */
final class HandshakeDriver {
    /** Is told of progress and the outcome, but of nothing after {@link #cancel}. */
    interface Owner {
        /** The other end is the Tidegate that was expected, though it has proved nothing yet. */
        default void greeted(HandshakeDriver driver) {}

        /** The other end has proved the key. Returns why it is turned away all the same, or null. */
        default @Nullable String admit(Wire wire) {
            return null;
        }

        /** Returns the nanoseconds until the owner gives up. */
        default long timeLeft() {
            return Long.MAX_VALUE;
        }

        void opened(HandshakeDriver driver, Opened opened);

        void failed(HandshakeDriver driver, OpenFailure failure);
    }

    private static final long PROOF_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final long TOTAL_NANOS = TimeUnit.SECONDS.toNanos(60);

    private final OpenerContext context;
    private final OpenerThreads threads;
    private final boolean dialler;
    private final AttrList settings;
    private final Handshake handshake;
    private final Owner owner;
    private final Timer timer;
    private final long started;
    private @Nullable Timer pause;

    private Wire wire;
    private long limit;
    private @Nullable SelectionKey key;
    private @Nullable Negotiation negotiation;
    private boolean connected;
    /** Whether a worker has the negotiation. Guarded by this, as is {@link #ended} where a worker reads it. */
    private boolean lent;
    /** Whether a worker's reply is still to come. */
    private boolean waiting;

    private boolean ended;

    HandshakeDriver(
            OpenerContext context,
            OpenerThreads threads,
            Wire wire,
            boolean dialler,
            AttrList settings,
            SharedKey shared,
            @Nullable String expectedRun,
            Owner owner) {
        this.context = context;
        this.threads = threads;
        this.wire = wire;
        this.dialler = dialler;
        this.settings = settings;
        boolean encrypts = Encryption.isWanted(wire, settings);
        var greeting = Greeting.of(
                dialler, shared.isSet(), encrypts, context.identity().run());
        this.handshake = new Handshake(greeting, shared, expectedRun);
        this.owner = owner;
        this.timer = threads.loop.timer(this::expire);
        this.started = threads.loop.now();
    }

    void start(long limitNanos) {
        limit(limitNanos);
        pump();
    }

    /** Sets the time allowed since the start, which applies if it is tighter than the built-in limits. */
    void limit(long nanos) {
        limit = nanos;
        timer.set(Math.min(nanos, isProved() ? TOTAL_NANOS : PROOF_NANOS) - age());
    }

    void cancel() {
        assert threads.loop.inLoop();
        if (end()) {
            Faults.close(wire);
        }
    }

    String step() {
        if (!connected) {
            return wire.connectInterest() == SelectionKey.OP_CONNECT ? "connecting" : "setting up encryption";
        }
        return waiting ? "preparing a transport" : handshake.step();
    }

    boolean isProved() {
        return handshake.isProved();
    }

    long age() {
        return threads.loop.now() - started;
    }

    String peerRun() {
        return handshake.peerRun();
    }

    private void expire() {
        fail(new OpenFailure(Kind.PASSING, "timed out while " + step()));
    }

    private void pump() {
        try {
            if (!connected) {
                connected = wire.finishConnect();
                if (connected && handshake.awaitsEncryption()) {
                    handshake.encrypted(wire.binding());
                }
            }
            if (connected) {
                converse();
            } else {
                watch(wire.connectInterest());
            }
        } catch (OpenFailure e) {
            sendCause();
            fail(e);
        } catch (SSLException e) {
            fail(new OpenFailure(Kind.MISDIRECTED, Faults.describe(e)));
        } catch (IOException e) {
            fail(new OpenFailure(Kind.PASSING, Faults.describe(e) + (connected ? " while " + step() : "")));
        } catch (RuntimeException | LinkageError e) {
            fail(new OpenFailure(Kind.FINAL, Faults.describe(e) + " while " + step()));
        }
    }

    private void converse() throws IOException, OpenFailure {
        while (!ended) {
            if (!flush()) {
                watch(SelectionKey.OP_WRITE);
                return;
            }
            if (handshake.awaitsEncryption()) {
                wire = wire.encrypt(dialler);
                connected = false;
                pump();
                return;
            }
            if (waiting) {
                watch(0);
                return;
            }
            if (negotiation != null && isSettled(negotiation)) {
                return;
            }
            int count = wire.read(handshake.input());
            if (count < 0) {
                throw new IOException("the other end closed the connection");
            }
            if (count == 0) {
                watch(SelectionKey.OP_READ);
                return;
            }
            react(handshake.advance());
        }
    }

    private void react(Handshake.Progress progress) {
        switch (progress) {
            case NOTHING -> {}
            case GREETED -> owner.greeted(this);
            case PROVED -> {
                limit(limit);
                var fresh =
                        new Negotiation(context.carriers(), dialler, settings, wire.localAddress(), handshake.secret());
                negotiation = fresh;

                String refusal = owner.admit(wire);
                lend(
                        fresh,
                        () -> refusal == null ? fresh.start(context.identity().name()) : fresh.refuse(refusal));
            }
            case MESSAGE -> {
                Negotiation current = Objects.requireNonNull(negotiation);
                AttrList message = handshake.message();
                current.setTimeLeft(owner.timeLeft());
                lend(current, () -> current.receive(message));
            }
        }
    }

    private boolean isSettled(Negotiation current) throws IOException, OpenFailure {
        OpenFailure failure = current.failure();
        if (failure != null) {
            throw failure;
        }
        if (current.isAgreed()) {
            threads.loop.sockets().release(watch(0));
            Opened opened = current.finish(wire, handshake.peerRun());
            negotiation = null;
            end();
            owner.opened(this, opened);
        }
        return current.isAgreed();
    }

    private void lend(Negotiation current, Supplier<@Nullable AttrList> work) {
        waiting = true;
        threads.callPlugin(() -> {
            if (!borrow()) {
                return;
            }
            Runnable next;
            try {
                AttrList reply = work.get();
                long nanos = current.pause();
                next = () -> resumeAfter(nanos, reply);
            } catch (RuntimeException | Error e) {
                next = () -> fail(new OpenFailure(Kind.FINAL, Faults.describe(e) + " while " + step()));
            }
            if (giveBack()) {
                threads.execute(next);
            } else {
                current.abandon();
            }
        });
    }

    private synchronized boolean borrow() {
        lent = !ended;
        return lent;
    }

    private synchronized boolean giveBack() {
        lent = false;
        return !ended;
    }

    private void resumeAfter(long nanos, @Nullable AttrList reply) {
        if (nanos == 0 || ended) {
            resume(reply);
        } else {
            pause = threads.loop.timer(() -> resume(reply));
            pause.set(nanos);
        }
    }

    private void resume(@Nullable AttrList reply) {
        if (ended) {
            return;
        }
        waiting = false;
        try {
            if (reply != null) {
                handshake.send(reply);
            }
            pump();
        } catch (OpenFailure e) {
            fail(e);
        }
    }

    private boolean flush() throws IOException {
        while (handshake.output().hasRemaining()) {
            if (wire.write(handshake.output()) == 0) {
                return false;
            }
        }
        return wire.flush();
    }

    private void sendCause() {
        try {
            flush();
        } catch (IOException e) {
            Faults.LOG.debug("The other end left before it could be told why it is refused", e);
        }
    }

    private SelectionKey watch(int operations) throws IOException {
        if (key == null) {
            key = threads.loop.sockets().watch(wire.channel(), operations, this::pump);
        }
        return key.interestOps(operations);
    }

    private void fail(OpenFailure failure) {
        if (end()) {
            Faults.close(wire);
            owner.failed(this, failure);
        }
    }

    /** Returns whether this call was the one that ended it. A worker that has the negotiation frees it itself. */
    private synchronized boolean end() {
        if (ended) {
            return false;
        }
        ended = true;
        timer.cancel();
        if (pause != null) {
            pause.cancel();
        }
        if (negotiation != null && !lent) {
            threads.callPlugin(negotiation::abandon);
        }
        return true;
    }
}
