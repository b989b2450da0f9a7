package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.spi.MemorySupplier;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The memory of outgoing blocks, and the wait for room in it. Thread-safe. */
public final class SendMemory {
    private final Loop loop;
    private final Connections connections;
    /** Raised when room is freed, and when a peer's window changes, which may excuse a wait. */
    private final Signal changed = new Signal();

    private final AtomicLong releases = new AtomicLong();
    private final BlockPool pool;
    private final Stall.Patience patience;
    private final Queue<Runnable> onRelease = new ConcurrentLinkedQueue<>();
    private final AtomicInteger waiters = new AtomicInteger();
    private volatile boolean closed;

    public SendMemory(Loop loop, Connections connections, AttrList settings, List<MemorySupplier> suppliers) {
        this.patience = Stall.Patience.of(settings);
        this.loop = loop;
        this.connections = connections;
        this.pool =
                new BlockPool(Keys.MEMORY_SEND.name(), settings.get(Keys.MEMORY_SEND), true, suppliers, this::released);
    }

    /** Leases a block, waiting as the manager's settings say. */
    public PooledBlock allocate(long length) {
        return allocate(length, patience);
    }

    public PooledBlock allocate(long length, Duration timeout) {
        return allocate(length, Stall.Patience.given(timeout));
    }

    PooledBlock allocate(long length, Stall.Patience limit) {
        if (length < 0) {
            throw new IllegalArgumentException("a block cannot have a length of " + length);
        }
        if (length > pool.cap()) {
            throw new TidegateException(Units.formatSize(length) + " (" + length
                    + " bytes) can never fit in memory.send=" + Units.formatSize(pool.cap()) + "; raise that setting");
        }
        Stall stall = null;
        for (long seen = changed.epoch(); !tryReserve(length); seen = changed.epoch()) {
            stall = stall == null ? new Stall(loop, "allocate", limit) : stall;
            List<Session> holders = connections.all().stream()
                    .filter(PeerSubscribers::hasOffers)
                    .toList();
            boolean forWindow = holders.stream().anyMatch(Session::isPeerShut);
            waiters.incrementAndGet();
            try {
                stall.await(changed, seen, holders, forWindow, () -> shortage(length, holders));
            } finally {
                waiters.decrementAndGet();
            }
        }
        return lease(length);
    }

    /** Returns the pool, to read its figures. */
    public BlockPool pool() {
        return pool;
    }

    /** Returns whether the program is waiting for room. */
    boolean isAwaited() {
        return waiters.get() > 0 || !onRelease.isEmpty();
    }

    /** Returns a number that changes when room is freed. */
    long epoch() {
        return releases.get();
    }

    /** Runs an action once room has been freed since that epoch. */
    void afterRelease(long seen, Runnable action) {
        onRelease.add(action);
        if (releases.get() != seen) {
            runActions();
        }
    }

    private String shortage(long length, List<Session> holders) {
        String by = holders.isEmpty() ? "" : " by " + holders.get(0).who() + (holders.size() > 1 ? " and others" : "");
        return Units.formatSize(pool.reserved()) + " of memory.send=" + Units.formatSize(pool.cap())
                + " is in blocks that are open, retained or not yet pulled" + by + ", and there was no room for "
                + Units.formatSize(length);
    }

    private void released() {
        releases.incrementAndGet();
        changed.raise();
        runActions();
    }

    /** Memory may be freed under a publication's lock, so the actions are left to the loop. */
    private void runActions() {
        for (Runnable action = onRelease.poll(); action != null; action = onRelease.poll()) {
            loop.execute(action);
        }
    }

    /** Stops the leasing, and wakes those who wait. */
    public void close() {
        closed = true;
        released();
        pool.close();
    }

    /** Leases a small block for the loop, which cannot wait for room. */
    PooledBlock overdraw(int length) {
        pool.overdraw(length);
        return lease(length);
    }

    void windowChanged() {
        changed.raise();
    }

    private boolean tryReserve(long length) {
        if (closed) {
            throw new ClosedException("the manager is closed");
        }
        return pool.tryReserve(length);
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
