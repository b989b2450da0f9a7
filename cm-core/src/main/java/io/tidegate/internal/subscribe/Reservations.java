package io.tidegate.internal.subscribe;

import io.tidegate.Block;
import io.tidegate.attr.Units;
import io.tidegate.internal.loop.Job;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Timer;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.pull.Pulls;
import io.tidegate.internal.settings.Keys;
import io.tidegate.spi.MemorySupplier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;

/**
 * Shares {@code memory.receive} among the channels. It belongs to the loop, but for {@link #release} and {@link
 * #leaseSmall}.
 *
 * <p>A channel's events get their memory in order. Its first may take any room there is. Further ones are prefetch:
 * they wait while another channel lacks room for its first, and a subscription prefetches only as much as it leaves
 * free, so that a stalled one cannot shut out the rest.
 */
final class Reservations {
    /**
     * An event that lacks room may be overtaken so often. Then those behind it wait, so that the room can gather; but
     * not for long, because a stalled subscription may be what holds it.
     */
    private static final int OVERTAKINGS = 256;

    private static final long HOLD_BACK_NANOS = 1_000_000_000;

    /** Enough to keep a link busy. Reserving more before these have arrived would only spread them over cold memory. */
    private static final long PIPELINE_BYTES = 4L << 20;

    private static final long AHEAD_BYTES = 16L << 20;

    private final Loop loop;
    private final Executor chores;
    private final BlockPool pool;
    private final Job serve = new Job(this::serve);
    private final Set<InChannel> waiting = new LinkedHashSet<>();
    private final Map<InChannel, Briskness> briskness = Collections.synchronizedMap(new WeakHashMap<>());
    private final Pulls pulls;
    private final Timer holdBack;
    private final Timer allowed;
    private long untilAllowed;
    private long overtakings;

    /** Whether freed memory could start a pull. If not, the consumer that frees it leaves the loop alone. */
    private volatile boolean wantsRoom;

    Reservations(Loop loop, Pulls pulls, Executor chores, long cap, List<MemorySupplier> suppliers) {
        this.loop = loop;
        this.chores = chores;
        this.pulls = pulls;
        this.allowed = loop.timer(this::serve);
        pulls.whenLoosened(this::roomFreed);
        this.holdBack = loop.timer(this::serve);
        this.pool = new BlockPool(Keys.MEMORY_RECEIVE.name(), cap, false, suppliers, this::memoryFreed);
    }

    void request(Arrival arrival) {
        if (arrival.length > pool.cap()) {
            arrival.abort(Units.formatSize(arrival.length) + " (" + arrival.length + " bytes) can never fit in the"
                    + " subscriber's memory.receive=" + Units.formatSize(pool.cap()) + "; raise that setting");
            return;
        }
        arrival.channel.unreserved.add(arrival);
        waiting.add(arrival.channel);
        serve();
    }

    /** Closes an event's blocks. One that the handler has retained stays counted by the pool alone. */
    void release(InChannel channel, long length, List<? extends Block> blocks) {
        brisknessOf(channel).finished(length, System.nanoTime());
        hold(channel, -length);
        blocks.forEach(Block::close);
        memoryFreed();
    }

    /** Leases a block for bytes that came inline. Credit has bounded those, so they need not wait for room. */
    PooledBlock leaseSmall(long length) {
        pool.overdraw(length);
        try {
            return pool.lease(length);
        } catch (RuntimeException e) {
            pool.unreserve(length);
            throw e;
        }
    }

    BlockPool pool() {
        return pool;
    }

    void close() {
        pool.close();
    }

    /** There may be room in a channel's pipeline, or in the schedule. */
    void roomFreed() {
        if (!waiting.isEmpty()) {
            loop.schedule(serve);
        }
    }

    private void memoryFreed() {
        if (wantsRoom) {
            loop.schedule(serve);
        }
    }

    private void serve() {
        wantsRoom = true; // before looking, so that room freed meanwhile brings another look
        untilAllowed = Long.MAX_VALUE;
        boolean starving = false;
        for (InChannel channel : waiting) {
            if (channel.held.get() != 0
                    || channel.unreserved.isEmpty()
                    || (starving && holdBack.isSet())
                    || !isAllowed(channel)) {
                continue;
            }
            if (!grant(channel)) {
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
            for (InChannel channel : waiting) {
                granted |= mayPrefetch(channel) && !isFarEnoughAhead(channel) && isAllowed(channel) && grant(channel);
            }
        }
        waiting.removeIf(channel -> channel.unreserved.isEmpty());
        wantsRoom = !allPipelinesAreFull();
        allowed.set(untilAllowed);
    }

    /** An event that may not be pulled yet must not keep memory from those that may. */
    private boolean isAllowed(InChannel channel) {
        return !waitFor(pulls.nanosUntilAllowed(channel.session, channel.stream, channel.unreserved.element().length));
    }

    private boolean allPipelinesAreFull() {
        for (InChannel channel : waiting) {
            if (!isPipelineFull(channel)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isPipelineFull(InChannel channel) {
        return channel.underWay >= 2 && channel.bytesUnderWay >= PIPELINE_BYTES;
    }

    private boolean mayPrefetch(InChannel channel) {
        Arrival next = channel.unreserved.peek();
        return next != null
                && !isPipelineFull(channel)
                && channel.subscriber.held.get() + next.length <= pool.cap() - pool.reserved() - next.length;
    }

    /**
     * Running far ahead of a brisk consumer would only map more memory, and push its events out of the cache before it
     * reads them. A slower one is outrun, which frees the publisher's memory; so is any, where time to pull is scarce.
     */
    private boolean isFarEnoughAhead(InChannel channel) {
        long enough = Math.max(AHEAD_BYTES, 2 * channel.unreserved.element().length);
        if (channel.held.get() < enough || pulls.isRestricted(channel.session)) {
            return false;
        }
        return waitFor(brisknessOf(channel).nanosLeft(System.nanoTime()));
    }

    /** Returns whether there is any time to wait, after which the channels are served again. */
    private boolean waitFor(long nanos) {
        untilAllowed = nanos > 0 ? Math.min(untilAllowed, nanos) : untilAllowed;
        return nanos > 0;
    }

    private Briskness brisknessOf(InChannel channel) {
        return briskness.computeIfAbsent(channel, unused -> new Briskness());
    }

    private boolean grant(InChannel channel) {
        Arrival arrival = channel.unreserved.element();
        if (!pool.tryReserve(arrival.length)) {
            return false;
        }
        channel.unreserved.remove();
        hold(channel, arrival.length);
        arrival.reserved();
        List<PooledBlock> blocks = new ArrayList<>();
        for (long length : arrival.partLengths) {
            PooledBlock pooled = pool.leasePooled(length);
            if (pooled == null) {
                chores.execute(() -> map(arrival, blocks));
                return true;
            }
            blocks.add(pooled);
        }
        arrival.start(blocks);
        return true;
    }

    /** Leases the remaining parts. Mapping may take long, so this runs outside the loop. */
    private void map(Arrival arrival, List<PooledBlock> blocks) {
        try {
            while (blocks.size() < arrival.partLengths.length) {
                blocks.add(pool.lease(arrival.partLengths[blocks.size()]));
            }
            loop.execute(() -> arrival.start(blocks));
        } catch (RuntimeException e) {
            pool.unreserve(
                    arrival.length - blocks.stream().mapToLong(Block::length).sum());
            release(arrival.channel, arrival.length, blocks);
            loop.execute(() -> arrival.abort(String.valueOf(e.getMessage())));
        }
    }

    private static void hold(InChannel channel, long bytes) {
        channel.held.addAndGet(bytes);
        channel.subscriber.held.addAndGet(bytes);
    }
}
