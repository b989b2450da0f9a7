package io.tidegate.internal.client;

import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.wire.ConnectionWriter;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.internal.wire.PeerLink;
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
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** One end of a connection in a {@link History}. Frames wait in it until the history delivers them, or cuts it. */
final class SimulatedLink implements PeerLink, Link {
    private static final ByteBuffer ROOM =
            ByteBuffer.allocateDirect(Frames.CONTROL_LIMIT).order(ByteOrder.LITTLE_ENDIAN);

    final SimulatedManager manager;
    final boolean dialled;
    final SimulatedTransfers transfers = new SimulatedTransfers(this);
    final FrameHandler.Inbound inbound;
    final FrameHandler.Outbound outbound;
    SimulatedLink far;

    private final History history;
    private final int piggybackLimit;
    private final int capacity;
    private final ConnectionWriter writer;

    /** What this end has sent, as what the far end does on getting it. */
    private final Queue<Runnable> sent = new ArrayDeque<>();

    private boolean wantsRoom;
    private boolean severed;
    private boolean open = true;
    private boolean down;
    private boolean inOrder;

    private SimulatedLink(
            History history, SimulatedManager manager, boolean dialled, int piggybackLimit, int capacity) {
        this.history = history;
        this.manager = manager;
        this.dialled = dialled;
        this.piggybackLimit = piggybackLimit;
        this.capacity = capacity;
        writer = new ConnectionWriter(manager.loop, this::fail, this::fail);
        outbound = manager.published.side(this);
        inbound = manager.subscribed.side(this);
        writer.open(this);
        manager.links.add(this);
        history.links.add(this);
    }

    static SimulatedLink connect(History history, SimulatedManager from, SimulatedManager to, int limit, int capacity) {
        var near = new SimulatedLink(history, from, true, limit, capacity);
        near.far = new SimulatedLink(history, to, false, limit, capacity);
        near.far.far = near;
        return near;
    }

    /** Delivers one frame, or pulls one body, or notices a break; and returns whether there was any such thing. */
    boolean step() {
        if (deliverOne()) {
            return true;
        } else if (open && manager.alive && severed && far.sent.isEmpty()) {
            lose("the network broke");
            return true;
        }
        return open && manager.alive && !severed && transfers.pullOne();
    }

    boolean deliverOne() {
        if (sent.isEmpty() || far.down || !far.manager.alive) {
            return false;
        }
        sent.remove().run();
        if (wantsRoom && !down && manager.alive) {
            wantsRoom = false;
            manager.loop.execute(writer::resume);
        }
        return true;
    }

    /** Returns how many frames are on their way from this end. */
    int waiting() {
        return sent.size();
    }

    /** Breaks it. Each end gets some of what was on its way, and notices in its own time. */
    void cut() {
        for (SimulatedLink end : List.of(this, far)) {
            List<Runnable> arriving = end.sent.stream()
                    .limit(history.random.nextInt(end.sent.size() + 1))
                    .toList();
            end.sent.clear();
            end.sent.addAll(arriving);
            end.severed = true;
        }
    }

    void sayGoodbye() {
        inOrder = true;
        writer.send(0, new Messages.Goodbye(""));
    }

    /** Has the far end do something, in order with the frames that the link has taken. */
    void post(Runnable arrival) {
        if (!severed) {
            sent.add(arrival);
        }
    }

    private void receive(ByteBuffer bytes) {
        long header = bytes.getLong(0);
        int type = Frames.type(header);
        Frame frame = new Frame().wrap(bytes, 0, header);
        history.note(() -> manager + " gets frame " + type + "/" + Frames.flags(header) + " on channel "
                + frame.channel() + " from " + far.manager);
        if (type == FrameType.EVENTS) {
            inbound.events(bytes, 0, header);
            inbound.wakeConsumers();
        } else if (type == FrameType.GOODBYE) {
            inOrder = true;
            lose("it closed its manager");
        } else if (FrameType.isAboutTransfers(type)) {
            transfers.control(frame);
        } else if (FrameType.isFromPublisher(type)) {
            inbound.control(frame);
        } else {
            if (type == FrameType.SUBSCRIBE) {
                history.requested(manager, far.manager);
            }
            outbound.control(frame);
        }
    }

    private void fail(String reason) {
        throw new AssertionError(reason);
    }

    @Override
    public SharedRuns share(Object publication, AttrList settings, boolean lossless) {
        return null;
    }

    @Override
    public void lose(String reason) {
        if (open) {
            open = false;
            manager.loop.execute(() -> {
                down = true;
                severed = true;
                far.severed = true;
                far.sent.clear();
                writer.close();
                manager.links.remove(this);
                transfers.closed();
                outbound.closed(reason);
                inbound.closed(reason);
            });
        }
    }

    @Override
    public void violated(RuntimeException fault) {
        throw new AssertionError("a protocol error", fault);
    }

    @Override
    public ByteBuffer claim(int bytes) {
        wantsRoom |= sent.size() >= capacity;
        return sent.size() >= capacity ? null : ROOM.clear();
    }

    @Override
    public void commit(long header) {
        int length = Frames.length(header);
        ByteBuffer frame = ByteBuffer.allocate(length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, ROOM, 0, length)
                .putLong(0, header);
        if (history.fault.passes(frame)) {
            post(() -> far.receive(frame));
        }
    }

    @Override
    public ConnectionWriter writer() {
        return writer;
    }

    @Override
    public Transfers transfers() {
        return transfers;
    }

    @Override
    public Peer peer() {
        return far.manager;
    }

    @Override
    public String who() {
        return far.manager.name();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public long longPauses(long now) {
        return manager.pauses;
    }

    @Override
    public boolean endedInOrder() {
        return inOrder;
    }

    @Override
    public int piggybackLimit() {
        return piggybackLimit;
    }

    @Override
    public Optional<String> device() {
        return Optional.empty();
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
    public String transport() {
        return "simulated";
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
    public ExportedBody export(long id, Body body) {
        throw new AssertionError("the simulated transfers move the bodies");
    }

    @Override
    public PullSource source(long id, long length, ByteBuffer locator) {
        throw new AssertionError("the simulated transfers move the bodies");
    }

    @Override
    public boolean poll() {
        return false;
    }

    @Override
    public void close() {}
}
