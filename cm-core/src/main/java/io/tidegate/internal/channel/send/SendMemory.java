package io.tidegate.internal.channel.send;

import io.tidegate.ClosedException;
import io.tidegate.internal.loop.LoopScheduler;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.spi.MemorySupplier;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The memory of outgoing blocks, and the news of room in it. Thread-safe, and never waits. */
public final class SendMemory {
    /** Raised when room may have been freed, and when a peer's window changes, which may excuse a wait. */
    public final Signal changed = new Signal();

    private final LoopScheduler loop;
    private final Executor mapper;
    private final BlockPool pool;

    /** For the copies of values that are too long for one link. Credit bounds those, so they keep nobody waiting. */
    private final BlockPool copies;

    /** For events that are read from logs. It has a cap of its own, so that no subscriber of a log makes the program wait. */
    private final BlockPool replays;

    private final AtomicLong releases = new AtomicLong();
    private final Queue<Runnable> onRelease = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waiters = new AtomicInteger();

    private volatile boolean closed;

    /** {@code mapper} runs what may have to map memory, away from the loop. */
    public SendMemory(LoopScheduler loop, Executor mapper, long cap, List<MemorySupplier> suppliers) {
        this.loop = loop;
        this.mapper = mapper;
        this.pool = new BlockPool(Keys.MEMORY_SEND.name(), cap, true, suppliers, this::released);
        this.copies = new BlockPool(Keys.MEMORY_SEND.name(), 0, true, suppliers, () -> {});
        this.replays = new BlockPool(Keys.MEMORY_SEND.name(), cap, true, suppliers, this::released);
    }

    /** Leases a block, or returns null if there is no room. It may map memory. */
    public @Nullable PooledBlock tryAllocate(long length) {
        checkOpen();
        return pool.tryReserve(length) ? lease(length) : null;
    }

    /** Throws once the program may lease no more. */
    public void checkOpen() {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
    }

    /**
     * Leases the parts of a stored event, or returns null if there is no room. One that is larger than the cap is given all
     * the memory, and more. It may map memory.
     */
    public @Nullable List<PooledBlock> tryAllocateForReplay(long[] lengths) {
        long left = LongStream.of(lengths).sum();
        if (!replays.tryReserve(Math.min(left, replays.cap()))) {
            return null;
        }
        replays.overdraw(Math.max(0, left - replays.cap()));
        List<PooledBlock> parts = new ArrayList<>();
        try {
            for (long length : lengths) {
                parts.add(replays.lease(length));
                left -= length;
            }
            return parts;
        } catch (RuntimeException e) {
            replays.unreserve(left);
            parts.forEach(PooledBlock::close);
            throw e;
        }
    }

    /** Returns the pool, to read its figures. */
    public BlockPool pool() {
        return pool;
    }

    public BlockPool replayPool() {
        return replays;
    }

    /** Counts a thread that starts or stops waiting for room. */
    public void countWaiters(int change) {
        waiters.addAndGet(change);
    }

    /** Returns a number that changes when room is freed. */
    public long epoch() {
        return releases.get();
    }

    /** Runs an action in the loop, once room has been freed since that epoch. */
    public void afterRelease(long seen, Runnable action) {
        onRelease.add(action);
        if (releases.get() != seen) {
            runActions();
        }
    }

    /** Stops the leasing to the program, and wakes those who wait. */
    public void close() {
        closed = true;
        released();
        pool.close();
    }

    /** Frees what the publications needed while they closed. */
    public void closePools() {
        replays.close();
        copies.close();
    }

    /** Returns whether the program is waiting for room. */
    boolean isAwaited() {
        return waiters.get() > 0 || !onRelease.isEmpty();
    }

    /** Copies a value that is small enough to need no wait for room. One of the callbacks then runs in the loop. */
    void copyLater(byte[] value, Consumer<PooledBlock> onCopied, Consumer<RuntimeException> onFailed) {
        mapper.execute(() -> {
            try {
                copies.overdraw(value.length);
                PooledBlock block = copies.lease(value.length);
                block.put(0, value, 0, value.length);
                loop.execute(() -> onCopied.accept(block));
            } catch (RuntimeException e) {
                loop.execute(() -> onFailed.accept(e));
            }
        });
    }

    /** Room has been freed, or could now be. */
    void released() {
        releases.incrementAndGet();
        changed.raise();
        runActions();
    }

    /** Memory may be freed under a lock, so the actions are left to the loop. */
    private void runActions() {
        for (Runnable action = onRelease.poll(); action != null; action = onRelease.poll()) {
            loop.execute(action);
        }
    }

    private PooledBlock lease(long length) {
        try {
            return pool.lease(length);
        } catch (RuntimeException e) {
            pool.unreserve(length);
            throw e;
        }
    }
}
