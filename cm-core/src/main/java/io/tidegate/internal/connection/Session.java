package io.tidegate.internal.connection;

import io.tidegate.Connection;
import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.Units;
import io.tidegate.internal.codec.MalformedException;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.loop.Watcher;
import io.tidegate.internal.open.OpenKeys;
import io.tidegate.internal.open.Opened;
import io.tidegate.internal.text.Text;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One open connection. It belongs to the loop, apart from its {@link Outlet}, the methods of {@link Connection}, and
 * those that say otherwise. However it ends, it is taken down by a job of its own, never inside a call from its link.
 */
public final class Session implements Connection, LinkHost, Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** A link that keeps yielding after its lifeline has ended is not followed for ever. */
    private static final int DRAIN_LIMIT = 100_000;

    private static final String CLOSED_BY_PEER = "it closed the connection: ";

    private final Loop loop;
    private final Opened opened;
    private final Outlet outlet;
    private final Lifeline lifeline;
    private final Flusher.Entry flusher;
    private final Timer beat;
    private final Job resume;
    private final Job awaitRoom = new Job(this::awaitRoom);
    private final Frame frame = new Frame();
    private final Consumer<Session> onClosed;
    private final AtomicReference<@Nullable String> endReason = new AtomicReference<>();

    private final Link link;
    private final int piggybackLimit;
    private final Optional<String> device;
    private final Sides.Outbound outbound;
    private final Sides.Inbound inbound;
    private final Sides.Side inquiries;
    private @Nullable SelectionKey key;
    private boolean wireTaken;

    /** Set once frames can no longer be trusted, or the peer has said that none follow. */
    private volatile boolean deaf;

    private boolean inOrder;
    private volatile boolean peerScheduled;
    private volatile boolean peerShut;
    private volatile long peerOpensAt;
    private int scheduleSent = -1;
    private long openingSent;

    /** Starts the link. If that throws, the caller closes the wire. */
    @SuppressWarnings("NullAway") // the link and the sides keep their host, and call it only once this has returned
    public Session(Loop loop, Flusher flushers, Opened opened, Sides sides, Consumer<Session> onClosed) {
        this.loop = loop;
        this.opened = opened;
        this.onClosed = onClosed;
        outlet = new Outlet(loop, this::lose, this::fail);
        flusher = flushers.new Entry(outlet);
        resume = new Job(outlet::resume);
        beat = loop.timer(this::beat);
        lifeline = new Lifeline(opened.wire(), opened.settings().get(OpenKeys.PEER_TIMEOUT), opened.peersTimeout());
        link = opened.setup().start(this);
        piggybackLimit = link.piggybackLimit();
        device = link.device();
        outbound = sides.outbound(this);
        inbound = sides.inbound(this);
        inquiries = sides.inquiries(this);
        outlet.open(link);
        beat.set(lifeline.beatNanos());
        try {
            key = loop.sockets().watch(opened.wire().channel(), this, wireTaken);
            if (opened.wire().hasUnread()) {
                // The first frames came with the handshake's last bytes, so the selector will not report them.
                loop.execute(this::readFirstFrames);
            }
        } catch (IOException e) {
            lose(describe(e));
        }
    }

    @Override
    public Peer peer() {
        return opened.peer();
    }

    @Override
    public String transport() {
        return opened.transport();
    }

    @Override
    public Optional<String> device() {
        return device;
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public List<TransportStatus> rejected() {
        return opened.rejected();
    }

    @Override
    public boolean isOpen() {
        return endReason.get() == null;
    }

    /** Returns why a connection that is not open has ended. */
    public String endReason() {
        return Objects.requireNonNull(endReason.get());
    }

    /** Returns whether either end said goodbye, with nothing to complain of. */
    public boolean endedInOrder() {
        return inOrder;
    }

    /** Names the peer, for messages. */
    public String who() {
        return peer().name() + " (" + peer().address() + ")";
    }

    @Override
    public String toString() {
        return transport() + device.map(" on "::concat).orElse("") + " to " + who();
    }

    public Outlet outlet() {
        return outlet;
    }

    public Carrier carrier() {
        return opened.carrier();
    }

    public Sides.Outbound outbound() {
        return outbound;
    }

    public Sides.Inbound inbound() {
        return inbound;
    }

    public Sides.Side inquiries() {
        return inquiries;
    }

    /** Returns whether the peer pulls under a schedule. From any thread. */
    public boolean isPeerScheduled() {
        return peerScheduled;
    }

    /** Returns whether events for the peer are waiting for its window. From any thread. */
    public boolean isPeerShut() {
        return peerShut;
    }

    @Override
    public Optional<Duration> nextWindow() {
        return peerShut
                ? Optional.of(Duration.ofNanos(Math.max(0, peerOpensAt - System.nanoTime())))
                : Optional.empty();
    }

    /**
     * Tells the peer of this end's schedule, if that is news.
     *
     * @param opens when, by the wall clock, the window opens that the peer's events wait for; or 0 if they do not
     */
    public void tellSchedule(boolean scheduled, long opens, LongSupplier wallClock) {
        int flags = (scheduled ? FrameType.SCHEDULED : 0) | (opens != 0 ? FrameType.SHUT : 0);
        if (flags != scheduleSent || opens != openingSent) {
            scheduleSent = flags;
            openingSent = opens;
            outlet.sendNumber(
                    FrameType.SCHEDULE, flags, 0, opens == 0 ? 0 : Math.max(0, opens - wallClock.getAsLong()));
        }
    }

    public void offer(Offer offer) {
        try {
            link.offer(offer);
        } catch (IOException | RuntimeException e) {
            lose(describe(e));
        }
    }

    public void cancel(Offer offer) {
        try {
            link.cancel(offer);
        } catch (IOException | RuntimeException e) {
            lose(describe(e));
        }
    }

    /** Asks the peer to close. It does so once it has read everything before, so nothing is cut off by a reset. */
    public void sayGoodbye() {
        inOrder = true;
        outlet.send(0, new Messages.Goodbye(""));
        outlet.flush();
    }

    /** Ends the connection, after handling what has already arrived. From any thread. */
    public void lose(String reason) {
        if (endReason.compareAndSet(null, reason)) {
            loop.execute(this::takeDown);
        }
    }

    @Override
    public void fail(String why) {
        String reason = Text.printable(why);
        deaf = true;
        if (endReason.compareAndSet(null, reason)) {
            loop.execute(() -> {
                LOG.warn("closing the connection to {}: {}", who(), reason);
                outlet.send(0, new Messages.Goodbye(reason));
                outlet.flush();
                sayLastWords(reason);
                takeDown();
            });
        }
    }

    @Override
    public Wire takeWire() {
        wireTaken = true;
        return opened.wire();
    }

    @Override
    public int receive(ByteBuffer frames, int from, int to) {
        lifeline.heard();
        int at = from;
        try {
            while (!deaf && to - at >= Frames.HEADER) {
                long header = frames.getLong(at);
                int type = Frames.type(header);
                if (type >= Frames.FIRST_TRANSPORT_TYPE) {
                    return at;
                }
                int room = checkedRoom(header);
                if (room > to - at) {
                    return at;
                }
                if (type == FrameType.EVENT) {
                    at = inbound.events(frames, at, to, header);
                    loop.expectMore();
                } else {
                    inbound.wakeConsumers();
                    control(frame.wrap(frames, at, header));
                    at += room;
                }
            }
        } catch (RuntimeException e) {
            violated(e);
        } finally {
            inbound.wakeConsumers();
        }
        return deaf ? to : at;
    }

    @Override
    public @Nullable Pull announce(ByteBuffer head, int from, int to, long length, PullSource source) {
        try {
            return deaf ? null : inbound.announce(head, from, to, length, source);
        } catch (RuntimeException e) {
            violated(e);
            return null;
        }
    }

    @Override
    public void send(int type, int flags, ByteBuffer payload) {
        outlet.send(type, flags, 0, payload);
    }

    @Override
    public void requestFlush() {
        flusher.request();
    }

    @Override
    public void flushWhenWritable() {
        loop.schedule(awaitRoom);
    }

    @Override
    public void writable() {
        loop.schedule(resume);
    }

    @Override
    public void ringDoorbell() {
        if (!wireTaken) {
            lifeline.ring();
        }
    }

    @Override
    public boolean readable() {
        try {
            if (!wireTaken) {
                lifeline.read();
            } else if (link.poll()) {
                lifeline.heard();
                return true;
            }
        } catch (java.net.ProtocolException | SSLException e) {
            fail(describe(e));
        } catch (IOException | RuntimeException e) {
            // After a goodbye, the peer's closing is the answer.
            String words = Text.printable(lifeline.lastWords());
            lose(inOrder ? "this manager was closed" : words.isEmpty() ? describe(e) : CLOSED_BY_PEER + words);
        }
        return false;
    }

    @Override
    public void roomOnSocket() {
        outlet.flush();
    }

    /** Ends the connection because of what the peer sent. From any thread. */
    public void violated(RuntimeException fault) {
        boolean foreseen = fault instanceof ProtocolException
                || fault instanceof MalformedException
                || fault instanceof IllegalArgumentException;
        if (!foreseen) {
            // The others quote the peer, and a logged exception is not escaped.
            LOG.debug("a frame from {} was refused", who(), fault);
        }
        fail("protocol error: " + (foreseen ? describe(fault) : Text.printable(fault.toString())));
    }

    static String describe(Exception cause) {
        if (cause instanceof EOFException) {
            return "its connection closed without a goodbye, as when a process is killed";
        }
        return Text.printable(cause.getMessage() != null ? cause.getMessage() : cause.toString());
    }

    private int checkedRoom(long header) {
        int length = Frames.length(header);
        if (length < Frames.HEADER || length > Frames.longest(piggybackLimit)) {
            throw new ProtocolException("a frame of type " + Frames.type(header) + " claims " + length + " bytes");
        }
        return Frames.padded(length);
    }

    private void control(Frame received) {
        int type = received.type();
        if (FrameType.isAboutStatistics(type)) {
            inquiries.control(received);
        } else if (FrameType.isFromPublisher(type)) {
            inbound.control(received);
        } else if (FrameType.isFromSubscriber(type)) {
            outbound.control(received);
        } else if (type == FrameType.SCHEDULE) {
            peerScheduled = received.has(FrameType.SCHEDULED);
            peerOpensAt = System.nanoTime() + received.number(0);
            peerShut = received.has(FrameType.SHUT);
            outbound.windowChanged();
        } else if (type == FrameType.GOODBYE) {
            String reason = Messages.Goodbye.read(received.attributes()).reason();
            String told = reason.isEmpty() ? "it closed its manager" : CLOSED_BY_PEER + reason;
            deaf = true;
            inOrder |= reason.isEmpty();
            lose(told);
            endReason.set(told); // the lifeline may have ended first, and knows less
        } else if (type != FrameType.HEARTBEAT) {
            received.skip();
        }
    }

    private void beat() {
        if (lifeline.beatFindsSilence()) {
            Duration timeout = opened.settings().get(OpenKeys.PEER_TIMEOUT);
            String silence = " was silent for " + Units.formatDuration(timeout) + " (peer-timeout)";
            sayLastWords("this end" + silence);
            lose("it" + silence);
            return;
        }
        if (wireTaken) {
            outlet.send(FrameType.HEARTBEAT, 0, 0);
        } else {
            lifeline.ring();
            beatLink();
        }
        beat.set(lifeline.beatNanos());
    }

    private void sayLastWords(String reason) {
        if (!wireTaken) {
            lifeline.sayLastWords(reason);
        }
    }

    private void beatLink() {
        try {
            link.beat(lifeline.beatNanos());
        } catch (RuntimeException e) {
            lose(describe(e));
        }
    }

    private void readFirstFrames() {
        if (isOpen()) {
            readable();
        }
    }

    private void awaitRoom() {
        if (key != null) {
            loop.sockets().awaitWritable(key);
        }
    }

    private void takeDown() {
        try {
            int polls = 0;
            while (!deaf && polls < DRAIN_LIMIT && link.poll()) {
                polls++;
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("the link to {} is drained", who(), e);
        }
        deaf = true;
        beat.cancel();
        outlet.close();
        if (key != null) {
            loop.sockets().forget(key);
        }
        try (Wire wire = opened.wire()) {
            LOG.debug("closing {}: {}", wire.peerAddress(), endReason.get());
            link.close();
        } catch (IOException | RuntimeException e) {
            LOG.debug("closing the link to {} failed", who(), e);
        }
        String reason = endReason();
        peerShut = false;
        onClosed.accept(this);
        outbound.closed(reason);
        inbound.closed(reason);
        inquiries.closed(reason);
    }
}
