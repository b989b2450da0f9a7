package io.tidegate.internal.connection;

import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.OutgoingBody;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.internal.wire.PullQueue;
import io.tidegate.internal.wire.Transfers;
import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Link;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.SharedRuns;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A manager's connection to itself. Its frames wait in a queue for the loop, and credit bounds that. Blocks are lent as they
 * are, with no pull. It belongs to the loop, but for its writer.
 */
public final class SelfConnection implements PeerLink, Link, Transfers, Peer {
    private static final int PIGGYBACK_LIMIT = 64 * 1024;

    private final LoopScheduler loop;
    private final String id;
    private final String name;
    private final BlockPool pool;
    private final ConnectionWriter writer;
    private final FrameHandler.Outbound outbound;
    private final FrameHandler.Inbound inbound;
    private final Queue<Runnable> arrivals = new ConcurrentLinkedQueue<>();
    private final Job deliver = new Job(this::deliver);
    /** The write lock guards it. */
    private final ByteBuffer room =
            ByteBuffer.allocateDirect(Frames.longest(PIGGYBACK_LIMIT)).order(ByteOrder.LITTLE_ENDIAN);

    private volatile boolean open = true;

    /** {@code pool} is that of outgoing blocks. */
    @SuppressWarnings("NullAway") // the sides keep it, and call it only once this has returned
    public SelfConnection(
            LoopScheduler loop,
            String id,
            String name,
            BlockPool pool,
            Function<PeerLink, FrameHandler.Outbound> publishing,
            Function<PeerLink, FrameHandler.Inbound> subscribing) {
        this.loop = loop;
        this.id = id;
        this.name = name;
        this.pool = pool;
        writer = new ConnectionWriter(loop, this::lose, this::lose);
        outbound = publishing.apply(this);
        inbound = subscribing.apply(this);
        writer.open(this);
    }

    /** Takes the frames that have been sent so far. A stream that never pauses must not keep the loop here. */
    public void deliver() {
        assert loop.inLoop();
        try {
            for (int left = arrivals.size(); left > 0 && open && !arrivals.isEmpty(); left--) {
                arrivals.remove().run();
            }
        } catch (RuntimeException e) {
            violated(e);
        }
    }

    @Override
    public @Nullable SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        return null;
    }

    @Override
    public ByteBuffer claim(int bytes) {
        return room.clear();
    }

    @Override
    public void commit(long header) {
        int length = Frames.length(header);
        ByteBuffer frame = ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, room, 0, length)
                .putLong(0, header);
        post(() -> receive(frame, header));
    }

    @Override
    public OutgoingBody offer(ByteBuffer head, Body body, OutgoingBody.Owner owner) {
        var lent = new LentBody(loop, pool, body, owner);
        post(() -> inbound.announce(head, lent));
        return lent;
    }

    @Override
    public PullQueue newPullQueue(String stream, AtomicLong held, boolean inPlace) {
        return (body, sequence, partLengths, onEnded) -> ((LentBody) body).lend(partLengths, onEnded);
    }

    @Override
    public boolean hasOffers() {
        return false;
    }

    @Override
    public void lose(String reason) {
        loop.execute(() -> {
            if (open) {
                open = false;
                writer.close();
                outbound.closed(reason);
                inbound.closed(reason);
            }
        });
    }

    @Override
    public void violated(RuntimeException fault) {
        LoggerFactory.getLogger(SelfConnection.class).error("the manager's connection to itself met a fault", fault);
        lose(fault.toString());
    }

    @Override
    public ExportedBody export(long offer, Body body) {
        throw new UnsupportedOperationException("blocks are lent, and never pulled");
    }

    @Override
    public PullSource source(long offer, long length, ByteBuffer locator) {
        throw new UnsupportedOperationException("blocks are lent, and never pulled");
    }

    @Override
    public boolean poll() {
        return false;
    }

    @Override
    public void close() {
        open = false;
    }

    private void post(Runnable arrival) {
        arrivals.add(arrival);
        loop.schedule(deliver);
    }

    private void receive(ByteBuffer frame, long header) {
        if (Frames.type(header) == FrameType.EVENTS) {
            inbound.events(frame, 0, header);
            inbound.wakeConsumers();
        } else {
            (FrameType.isFromPublisher(Frames.type(header)) ? inbound : outbound)
                    .control(new Frame().wrap(frame, 0, header));
        }
    }

    @Override
    public boolean isSelf() {
        return true;
    }

    @Override
    public ConnectionWriter writer() {
        return writer;
    }

    @Override
    public Transfers transfers() {
        return this;
    }

    @Override
    public Peer peer() {
        return this;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String address() {
        return "self";
    }

    @Override
    public String who() {
        return name + " (self)";
    }

    @Override
    public String transport() {
        return "self";
    }

    @Override
    public Optional<String> device() {
        return Optional.empty();
    }

    @Override
    public int piggybackLimit() {
        return PIGGYBACK_LIMIT;
    }

    @Override
    public List<TransportStatus> rejected() {
        return List.of();
    }

    @Override
    public Optional<Duration> nextWindow() {
        return Optional.empty();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isPeerScheduled() {
        return false;
    }

    @Override
    public boolean isPeerShut() {
        return false;
    }

    @Override
    public long longPauses(long now) {
        return 0;
    }

    @Override
    public boolean endedInOrder() {
        return false;
    }
}
