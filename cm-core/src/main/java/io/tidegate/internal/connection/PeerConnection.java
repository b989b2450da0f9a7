package io.tidegate.internal.connection;

import io.tidegate.Connection;
import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.bulk.ConnectionTransfers;
import io.tidegate.internal.bulk.TransferHost;
import io.tidegate.internal.format.MalformedException;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.handshake.Opened;
import io.tidegate.internal.loop.Flusher;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.loop.Watcher;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.IncomingBody;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.ProtocolException;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.SharedRuns;
import io.tidegate.spi.Wire;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One open connection. It belongs to the loop, apart from its {@link ConnectionWriter}, the methods of {@link Connection}, and
 * those that say otherwise. However it ends, it is taken down by a job of its own, never inside a call from its link.
 */
public final class PeerConnection implements PeerLink, LinkHost, TransferHost, Watcher {
    private static final Logger LOG = LoggerFactory.getLogger(PeerConnection.class);

    /** A link that keeps yielding after its lifeline has ended is not followed for ever. */
    private static final int DRAIN_LIMIT = 100_000;

    private static final String CLOSED_BY_PEER = "it closed the connection: ";

    private final Loop loop;
    private final Opened opened;
    private final ConnectionWriter writer;
    private final Lifeline lifeline;
    private final Runnable requestFlush;
    private final Timer beat;
    private final Job resume;
    private final Job awaitRoom = new Job(this::awaitRoom);
    private final Frame frame = new Frame();
    private final Connections owner;
    private final Rails rails;
    private final AtomicReference<@Nullable String> endReason = new AtomicReference<>();

    private final Link link;
    private final int piggybackLimit;
    private final Optional<String> device;
    private final ConnectionTransfers transfers;
    private final FrameHandler.Outbound outbound;
    private final FrameHandler.Inbound inbound;
    private final FrameHandler inquiries;
    private @Nullable SelectionKey key;
    private boolean wireTaken;

    /** Set once frames can no longer be trusted, or the peer has said that none follow. */
    private volatile boolean deaf;

    private boolean inOrder;
    private volatile boolean peerScheduled;
    private volatile boolean peerShut;
    private volatile long peerOpensAt;

    /** Starts the link. If that throws, the caller closes the wire. */
    @SuppressWarnings("NullAway") // the link and the sides keep their host, and call it only once this has returned
    public PeerConnection(Loop loop, Flusher flusher, Opened opened, FrameHandlers sides, Connections owner) {
        this.loop = loop;
        this.opened = opened;
        this.owner = owner;
        writer = new ConnectionWriter(loop, this::lose, this::fail);
        requestFlush = flusher.requester(writer);
        resume = new Job(writer::resume);
        beat = loop.timer(this::beat);
        lifeline = new Lifeline(
                opened.wire(), opened.settings().get(HandshakeKeys.PEER_TIMEOUT), opened.peersTimeout(), loop.now());
        link = opened.setup().start(this);
        piggybackLimit = link.piggybackLimit();
        device = link.device();
        transfers = new ConnectionTransfers(sides.bulk(), this, link);
        rails = new Rails(loop, owner, this, opened, transfers.stripes);
        outbound = sides.outbound(this);
        inbound = sides.inbound(this);
        inquiries = sides.statistics(this);
        writer.open(link);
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
    public int rails() {
        return transfers.stripes.links();
    }

    Rails railKeeper() {
        return rails;
    }

    Link link() {
        return link;
    }

    @Override
    public @Nullable SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        SharedRuns runs = isOpen() ? link.share(publication, settings, lossless) : null;
        if (runs == null && isOpen() && settings.has("multicast")) {
            fellBack(
                    "events go by unicast, and not to the multicast group; that takes transport=udp, and an address of the group's family");
        }
        return runs;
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

    @Override
    public long longPauses(long now) {
        return lifeline.longPauses(now);
    }

    @Override
    public boolean endedInOrder() {
        return inOrder;
    }

    @Override
    public String who() {
        return peer().name() + " (" + peer().address() + ")";
    }

    @Override
    public String toString() {
        return transport() + device.map(" on "::concat).orElse("") + " to " + who();
    }

    @Override
    public ConnectionWriter writer() {
        return writer;
    }

    @Override
    public Carrier carrier() {
        return opened.carrier();
    }

    public FrameHandler inquiries() {
        return inquiries;
    }

    @Override
    public boolean isPeerScheduled() {
        return peerScheduled;
    }

    @Override
    public boolean isPeerShut() {
        return peerShut;
    }

    @Override
    public Optional<Duration> nextWindow() {
        return peerShut
                ? Optional.of(Duration.ofNanos(Math.max(0, peerOpensAt - System.nanoTime())))
                : Optional.empty();
    }

    @Override
    public ConnectionTransfers transfers() {
        return transfers;
    }

    @Override
    public void linkFailed(Exception cause) {
        lose(describe(cause));
    }

    /** Asks the peer to close. It does so once it has read everything before, so nothing is cut off by a reset. */
    public void sayGoodbye() {
        inOrder = true;
        writer.send(0, new Messages.Goodbye(""));
        writer.flush();
    }

    @Override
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
                writer.send(0, new Messages.Goodbye(reason));
                writer.flush();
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
                if (type == FrameType.EVENTS) {
                    inbound.events(frames, at, header);
                    loop.expectMore();
                } else {
                    inbound.wakeConsumers();
                    control(frame.wrap(frames, at, header));
                }
                at += room;
            }
        } catch (RuntimeException e) {
            violated(e);
        } finally {
            inbound.wakeConsumers();
        }
        return deaf ? to : at;
    }

    @Override
    public void announce(ByteBuffer head, IncomingBody body) {
        inbound.announce(head, body);
    }

    @Override
    public boolean inLoop() {
        return loop.inLoop();
    }

    @Override
    public void send(int type, int flags, ByteBuffer payload) {
        writer.send(type, flags, 0, payload);
    }

    @Override
    public void requestFlush() {
        requestFlush.run();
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
    public Runnable watch(SelectableChannel channel, BooleanSupplier reader) {
        try {
            SelectionKey watched = loop.sockets()
                    .watch(
                            channel,
                            () -> {
                                try {
                                    return reader.getAsBoolean();
                                } catch (RuntimeException e) {
                                    lose(describe(e));
                                    return false;
                                }
                            },
                            true);
            return () -> loop.sockets().forget(watched);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void fellBack(String how) {
        owner.fellBack(this, how);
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
        writer.flush();
    }

    @Override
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
        if (FrameType.isAboutTransfers(type)) {
            transfers.control(received);
        } else if (FrameType.isAboutStatistics(type)) {
            inquiries.control(received);
        } else if (FrameType.isFromPublisher(type)) {
            inbound.control(received);
        } else if (FrameType.isFromSubscriber(type)) {
            outbound.control(received);
        } else if (type == FrameType.RAILS) {
            rails.take(Messages.Rails.read(received.attributes()));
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
        if (lifeline.beatFindsSilence(loop.now())) {
            Duration timeout = opened.settings().get(HandshakeKeys.PEER_TIMEOUT);
            String silence = " was silent for " + Units.formatDuration(timeout) + " (peer-timeout)";
            sayLastWords("this end" + silence);
            lose("it" + silence);
            return;
        }
        if (wireTaken) {
            writer.send(FrameType.HEARTBEAT, 0, 0);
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
        assert loop.inLoop();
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
        writer.close();
        if (key != null) {
            loop.sockets().forget(key);
        }
        rails.closing();
        transfers.closing();
        try (Wire wire = opened.wire()) {
            LOG.debug("closing {}: {}", wire.peerAddress(), endReason.get());
            link.close();
        } catch (IOException | RuntimeException e) {
            LOG.debug("closing the link to {} failed", who(), e);
        }
        String reason = endReason();
        peerShut = false;
        owner.closed(this);
        transfers.closed();
        outbound.closed(reason);
        inbound.closed(reason);
        inquiries.closed(reason);
    }
}
