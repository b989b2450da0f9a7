package io.tidegate.internal.client;

import io.tidegate.ClosedException;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.Notice;
import io.tidegate.Peer;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.channel.receive.SubscribedStreams;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.channel.send.SendMemory;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.log.PagePool;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.ManualLoop;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.store.Disks;
import io.tidegate.internal.wire.PeerLink;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Slab;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One run of one process in a {@link History}: the real channels, on a loop and a network that the history turns. */
final class SimulatedManager implements ChannelHost, Peer {
    private static final PagePool PAGES = new PagePool();

    private static final List<MemorySupplier> HEAP = List.of(new MemorySupplier() {
        @Override
        public String name() {
            return "heap";
        }

        @Override
        public int priority() {
            return 0;
        }

        @Override
        public Slab allocate(int bytes, boolean outgoing) {
            return new Slab(ByteBuffer.allocate(bytes));
        }
    });

    final ManualLoop loop = new ManualLoop();
    final Contact contact;
    final SendMemory memory;
    final BlockPool incoming;
    final PublishedStreams published;
    final SubscribedStreams subscribed = new SubscribedStreams(this);
    final List<SimulatedLink> links = new ArrayList<>();
    final Queue<Runnable> mappings = new ArrayDeque<>();
    boolean alive = true;
    boolean closing;
    /** How often its process has been stopped for about its peers' timeout. */
    int pauses;
    /** Takes each notice's kind, peer and stream. */
    NoticeTaker notices = (kind, peer, stream) -> {};

    private final History history;
    private final String name;
    private final List<Dial> dials = new ArrayList<>();

    interface NoticeTaker {
        void take(Notice.Kind kind, SimulatedManager peer, String stream);
    }

    private record Dial(
            Contact contact, Deadline deadline, Consumer<PeerLink> onConnected, Consumer<TidegateException> onFailed) {}

    SimulatedManager(History history, String name, Contact contact, AttrList settings) {
        this.history = history;
        this.name = name;
        this.contact = contact;
        memory = new SendMemory(loop, mappings::add, settings.get(Keys.MEMORY_SEND), HEAP);
        incoming = new BlockPool("memory.receive", Long.MAX_VALUE, false, HEAP, () -> {});
        published = new PublishedStreams(
                this,
                memory,
                Disks.REAL,
                settings,
                settings.find(HandshakeKeys.NAME).orElse(""));
        history.managers.add(this);
    }

    /** Does one thing that is waiting, and returns whether there was any. */
    boolean step() {
        if (!alive) {
            return false;
        } else if (loop.step()) {
            return true;
        } else if (!mappings.isEmpty()) {
            loop.outside(mappings.remove());
            return true;
        }
        for (Dial dial : dials) {
            PeerLink link = linkTo(dial.contact);
            if (link != null || dial.deadline.remaining() == 0) {
                dials.remove(dial);
                if (link != null) {
                    dial.onConnected.accept(link);
                } else {
                    dial.onFailed.accept(new DeadlineException("cannot reach " + dial.contact));
                }
                return true;
            }
        }
        return false;
    }

    long nanosUntilWork() {
        return !alive
                ? Long.MAX_VALUE
                : dials.stream().mapToLong(dial -> dial.deadline.remaining()).reduce(loop.nanosUntilTimer(), Math::min);
    }

    void kill() {
        alive = false;
        List.copyOf(links).forEach(SimulatedLink::cut);
    }

    /** A block that is still open keeps its pool reachable, which must not lead back to the whole history. */
    void discard() {
        memory.close();
        memory.closePools();
        incoming.close();
        loop.forgetWork();
        mappings.clear();
    }

    /** Says goodbye. The process is gone once its connections are. */
    void leave() {
        closing = true;
        dials.clear();
        links.forEach(SimulatedLink::sayGoodbye);
    }

    PooledBlock lease(long length) {
        incoming.overdraw(length);
        return incoming.lease(length);
    }

    private SimulatedLink linkTo(Contact target) {
        SimulatedManager other = history.listenerAt(target);
        for (SimulatedLink link : links) {
            if (link.isOpen() && link.dialled && link.far.manager.contact.equals(target)) {
                return link;
            }
        }
        return other == null || history.partitioned
                ? null
                : SimulatedLink.connect(history, this, other, history.pick(100, 400, 2000), history.pick(2, 5, 1000));
    }

    @Override
    public LoopScheduler loop() {
        return loop;
    }

    @Override
    public PagePool pages() {
        return PAGES;
    }

    @Override
    public void notice(Notice.Kind kind, Peer peer, String stream, String text) {
        history.note(() -> name + " " + kind + ": " + text);
        notices.take(kind, (SimulatedManager) peer, stream);
    }

    @Override
    public void complete(CompletableFuture<Void> future, RuntimeException failure) {
        if (failure == null) {
            future.complete(null);
        } else {
            future.completeExceptionally(failure);
        }
    }

    @Override
    public void dial(
            Contact target,
            AttrList settings,
            Deadline deadline,
            boolean redial,
            Consumer<PeerLink> onConnected,
            Consumer<TidegateException> onFailed) {
        if (closing) {
            onFailed.accept(new ClosedException("the manager is closed"));
        } else {
            dials.add(new Dial(target, deadline, onConnected, onFailed));
        }
    }

    @Override
    public boolean isClosing() {
        return closing;
    }

    @Override
    public String id() {
        return name;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String address() {
        return "memory";
    }

    @Override
    public String toString() {
        return name;
    }
}
