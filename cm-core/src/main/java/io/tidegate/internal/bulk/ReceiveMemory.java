package io.tidegate.internal.bulk;

import io.tidegate.Block;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.Origin;
import io.tidegate.internal.memory.Pages;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.spi.Body;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Shares {@code memory.receive} among the channels. It belongs to the loop, but for {@link #release} and the
 * public methods.
 *
 * <p>A channel's events get their memory in order. Its first may take any room there is. Further ones are prefetch:
 * they wait while another channel lacks room for its first, and a subscription prefetches only as much as it leaves
 * free, so that a stalled one cannot shut out the rest.
 */
public final class ReceiveMemory {
    /**
     * After an event that lacks room has been overtaken this many times, those behind it wait, so that enough memory
     * comes free. They wait only for a second, because a stalled subscription may be what holds it.
     */
    private static final int OVERTAKINGS = 256;

    private static final long HOLD_BACK_NANOS = 1_000_000_000;

    /** Enough to keep a link busy. Reserving more before these have arrived would only spread them over cold memory. */
    private static final long PIPELINE_BYTES = 4L << 20;

    private static final long AHEAD_BYTES = 16L << 20;
    private static final int SPARES = 2;

    /** After so much, touching the sender's pages gives way to a hold, or to the window's opening. */
    private static final int TOUCH_BYTES = 1 << 20;

    private final LoopScheduler loop;
    private final Executor mapper;
    private final BlockPool pool;

    /** Makes the blocks that are read in place or left at their publisher, and reports those that are never closed. */
    private final BlockPool borrowed;

    private final Job serve = new Job(this::serve);
    private final Set<ChannelPulls> waiting = new LinkedHashSet<>();
    private final AtomicBoolean mappingSpare = new AtomicBoolean();
    private final PullCoordinator pulls;
    private final Timer holdBack;
    private final Timer allowed;
    private LongConsumer onShort = unused -> {};
    private long untilAllowed;
    private long overtakings;

    /** Whether freed memory could start a pull. If not, the consumer that frees it leaves the loop alone. */
    private volatile boolean wantsRoom;

    ReceiveMemory(
            LoopScheduler loop, PullCoordinator pulls, Executor mapper, long cap, List<MemorySupplier> suppliers) {
        this.loop = loop;
        this.mapper = mapper;
        this.pulls = pulls;
        this.allowed = loop.timer(this::serve);
        pulls.whenLoosened(this::roomFreed);
        this.holdBack = loop.timer(this::serve);
        this.pool = new BlockPool(Keys.MEMORY_RECEIVE.name(), cap, false, suppliers, this::memoryFreed);
        borrowed = pool.forForeignBlocks("its publisher's memory.send");
    }

    void request(IncomingPull.Wanted wanted) {
        long length = wanted.pull().length();
        if (length > pool.cap()) {
            wanted.pull()
                    .refuse(Units.formatSize(length) + " (" + length + " bytes) can never fit in the"
                            + " subscriber's memory.receive=" + Units.formatSize(pool.cap()) + "; raise that setting");
            return;
        }
        wanted.queue().unreserved.add(wanted);
        waiting.add(wanted.queue());
        if (pulls.hasPolicies()) {
            loop.schedule(serve); // a policy is the program's code, and the caller may hold a lock
        } else {
            serve();
        }
        if (pulls.waitsForWindow(wanted.queue().connection)) {
            int place = wanted.queue().unreserved.size();
            mapper.execute(() -> prepare(wanted, place));
        }
    }

    /**
     * Takes the page faults of a pull while its window is shut. The first few events that have no memory yet get spare
     * blocks, as they start while the consumer still has those before them.
     */
    private void prepare(IncomingPull.Wanted wanted, int placeInLine) {
        BooleanSupplier early = () -> pulls.waitsForWindow(wanted.queue().connection);
        Body body = early.getAsBoolean() ? wanted.pull().source.map().orElse(null) : null;
        for (long at = 0; body != null && at < body.length() && early.getAsBoolean(); ) {
            Segment piece = body.run(at, TOUCH_BYTES);
            Pages.read(piece);
            at += piece.length();
        }
        long longest = LongStream.of(wanted.partLengths()).max().orElse(0);
        if (placeInLine > 0 && placeInLine <= SPARES && longest <= Integer.MAX_VALUE / 2 && early.getAsBoolean()) {
            pool.keepSpares((int) longest, placeInLine);
        }
    }

    /** Maps a body where it lies, unless there is no source, and then goes on in the loop. Calls keep their order. */
    void map(@Nullable PullSource source, Consumer<Optional<Body>> then) {
        mapper.execute(() -> {
            Optional<Body> body = Optional.empty();
            try {
                body = source == null ? body : source.map();
            } finally {
                Optional<Body> found = body;
                loop.execute(() -> then.accept(found));
            }
        });
    }

    /** Starts a pull again in fresh blocks, in place of these, which are never reused. */
    void replace(IncomingPull.Wanted wanted, List<PooledBlock> spoiled) {
        pool.overdraw(wanted.pull().length());
        spoiled.forEach(PooledBlock::quarantine);
        spoiled.forEach(PooledBlock::close);
        mapper.execute(() -> lease(wanted, new ArrayList<>(), false));
    }

    /** As {@link BlockPool#borrow}. */
    List<PooledBlock> borrow(Body body, long[] lengths, Consumer<Boolean> onClosed) {
        return borrowed.borrow(body, lengths, onClosed);
    }

    /** As {@link BlockPool#standIn}. */
    PooledBlock standIn(long length, Origin origin, Runnable onClosed) {
        return borrowed.standIn(length, origin, onClosed);
    }

    /** Takes an event off its channel's account, and closes these blocks. Others stay counted by the pool alone. */
    void release(ChannelPulls channel, long length, List<? extends Block> blocks) {
        channel.rate.finished(length, loop.now());
        channel.hold(-length);
        blocks.forEach(Block::close);
        memoryFreed();
    }

    /**
     * Leases a block for bytes that came inline. Credit has bounded those, so they need not wait for room. In the loop it
     * maps no memory.
     */
    public PooledBlock leaseSmall(long length) {
        pool.overdraw(length);
        try {
            return loop.inLoop() ? leaseInLoop(length) : pool.lease(length);
        } catch (RuntimeException e) {
            pool.unreserve(length);
            throw e;
        }
    }

    /** Returns the pool, to read its figures. */
    public BlockPool pool() {
        return pool;
    }

    public void close() {
        pool.close();
        borrowed.close();
    }

    /** There may be room in a channel's pipeline, or in the schedule. */
    void roomFreed() {
        if (!waiting.isEmpty()) {
            loop.schedule(serve);
        }
    }

    private PooledBlock leaseInLoop(long length) {
        PooledBlock pooled = pool.leasePooled(length);
        if (pooled != null) {
            return pooled;
        }
        PooledBlock block = pool.leaseUnmapped(Math.toIntExact(length));
        if (mappingSpare.compareAndSet(false, true)) {
            mapper.execute(() -> {
                try {
                    pool.mapSpare((int) length);
                } finally {
                    mappingSpare.set(false);
                }
            });
        }
        return block;
    }

    /** Has an action run in the loop, with its size, when an event that nothing else holds back lacks room. Before the loop starts. */
    public void whenShort(LongConsumer action) {
        onShort = action;
    }

    /** Memory has been freed, or could be. From any thread. */
    public void memoryFreed() {
        if (wantsRoom) {
            loop.schedule(serve);
        }
    }

    private void serve() {
        assert loop.inLoop();
        wantsRoom = true; // before looking, so that room freed meanwhile brings another look
        untilAllowed = Long.MAX_VALUE;
        boolean starving = false;
        long lacking = 0;
        for (ChannelPulls channel : waiting) {
            if (channel.held.get() != 0
                    || channel.unreserved.isEmpty()
                    || (starving && holdBack.isSet())
                    || !isAllowed(channel)) {
                continue;
            }
            if (!grant(channel)) {
                lacking = starving ? lacking : channel.nextLength();
                starving = true;
            } else if (!starving) {
                overtakings = 0;
                holdBack.cancel();
            } else if (++overtakings % OVERTAKINGS == 0) {
                holdBack.set(HOLD_BACK_NANOS);
            }
        }
        for (boolean granted = !starving; granted; ) {
            granted = false;
            for (ChannelPulls channel : waiting) {
                granted |= mayPrefetch(channel) && !isFarEnoughAhead(channel) && isAllowed(channel) && grant(channel);
            }
        }
        waiting.removeIf(channel -> channel.unreserved.isEmpty());
        wantsRoom = !allPipelinesAreFull();
        allowed.set(untilAllowed);
        if (starving) {
            onShort.accept(lacking);
        }
    }

    /** An event that may not be pulled yet must not keep memory from those that may. */
    private boolean isAllowed(ChannelPulls channel) {
        return !waitFor(pulls.nanosUntilAllowed(channel.connection, channel.stream, channel.nextLength()));
    }

    private boolean allPipelinesAreFull() {
        for (ChannelPulls channel : waiting) {
            if (!isPipelineFull(channel)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isPipelineFull(ChannelPulls channel) {
        return channel.underWay >= 2 && channel.bytesUnderWay >= PIPELINE_BYTES;
    }

    private boolean mayPrefetch(ChannelPulls channel) {
        return !channel.unreserved.isEmpty()
                && !isPipelineFull(channel)
                && channel.heldBySubscription.get() + 2 * channel.nextLength() <= pool.cap() - pool.reserved();
    }

    /**
     * Running far ahead of a fast consumer would only map more memory, and push its events out of the cache before it
     * reads them. Running ahead of a slow one frees the publisher's memory, and under a schedule no time may go unused.
     */
    private boolean isFarEnoughAhead(ChannelPulls channel) {
        long enough = Math.max(AHEAD_BYTES, 2 * channel.nextLength());
        if (channel.held.get() < enough || pulls.isRestricted(channel.connection)) {
            return false;
        }
        return waitFor(channel.rate.nanosLeft(loop.now()));
    }

    /** Returns whether there is any time to wait, after which the channels are served again. */
    private boolean waitFor(long nanos) {
        untilAllowed = nanos > 0 ? Math.min(untilAllowed, nanos) : untilAllowed;
        return nanos > 0;
    }

    private boolean grant(ChannelPulls channel) {
        long length = channel.nextLength();
        if (!pool.tryReserve(length)) {
            return false;
        }
        IncomingPull.Wanted wanted = channel.unreserved.remove();
        channel.hold(length);
        wanted.pull().reserved(channel);
        List<PooledBlock> blocks = new ArrayList<>();
        for (long partLength : wanted.partLengths()) {
            PooledBlock pooled = pool.leasePooled(partLength);
            if (pooled == null) {
                boolean early = pulls.waitsForWindow(channel.connection);
                mapper.execute(() -> lease(wanted, blocks, early));
                return true;
            }
            blocks.add(pooled);
        }
        wanted.pull().start(wanted, blocks);
        return true;
    }

    /**
     * Leases the remaining parts. Mapping may take long, so this runs outside the loop.
     *
     * @param early whether the window is still shut, so that the page faults are best taken now
     */
    private void lease(IncomingPull.Wanted wanted, List<PooledBlock> blocks, boolean early) {
        IncomingPull pull = wanted.pull();
        try {
            while (blocks.size() < wanted.partLengths().length) {
                blocks.add(pool.lease(wanted.partLengths()[blocks.size()]));
            }
            if (early) {
                blocks.forEach(block -> Pages.write(block.segments()));
            }
            loop.execute(() -> pull.start(wanted, blocks));
        } catch (RuntimeException e) {
            pool.unreserve(
                    pull.length() - blocks.stream().mapToLong(Block::length).sum());
            release(wanted.queue(), pull.length(), blocks);
            loop.execute(() -> pull.refuse(String.valueOf(e.getMessage())));
        }
    }
}
