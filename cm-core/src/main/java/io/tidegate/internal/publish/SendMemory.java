package io.tidegate.internal.publish;

import io.tidegate.ClosedException;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.connection.Session;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.loop.Signal;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Keys;
import io.tidegate.spi.MemorySupplier;
import java.time.Duration;
import java.util.List;

/** The memory of outgoing blocks, and the wait for room in it. Thread-safe. */
public final class SendMemory {
    private final Loop loop;
    private final Connections connections;
    private final Signal released = new Signal();
    private final BlockPool pool;
    private volatile boolean closed;

    public SendMemory(Loop loop, Connections connections, long cap, List<MemorySupplier> suppliers) {
        this.loop = loop;
        this.connections = connections;
        this.pool = new BlockPool(Keys.MEMORY_SEND.name(), cap, true, suppliers, released::raise);
    }

    /** Leases a block. With {@code excuseWindows}, the time stands still while a subscriber's window is shut. */
    public PooledBlock allocate(long length, Duration timeout, boolean excuseWindows) {
        if (length < 0) {
            throw new IllegalArgumentException("a block cannot have a length of " + length);
        }
        if (length > pool.cap()) {
            throw new TidegateException(Units.formatSize(length) + " (" + length
                    + " bytes) can never fit in memory.send=" + Units.formatSize(pool.cap()) + "; raise that setting");
        }
        Deadline deadline = null;
        for (long seen = released.epoch(); !tryReserve(length); seen = released.epoch()) {
            loop.checkMayWait("allocate");
            deadline = deadline == null ? Deadline.after(timeout) : deadline;
            boolean excused = excuseWindows && connections.all().stream().anyMatch(Session::isPeerShut);
            if (!loop.await(released, seen, deadline, excused)) {
                throw new DeadlineException("no room for " + Units.formatSize(length) + " within " + deadline + ": "
                        + Units.formatSize(pool.reserved()) + " of memory.send=" + Units.formatSize(pool.cap())
                        + " is in blocks that are open or not yet pulled");
            }
        }
        return lease(length);
    }

    /** Stops the leasing, and wakes those who wait. */
    public void close() {
        closed = true;
        released.raise();
        pool.close();
    }

    /** Leases a small block for the loop, which cannot wait for room. */
    PooledBlock overdraw(int length) {
        pool.overdraw(length);
        return lease(length);
    }

    void windowChanged() {
        released.raise();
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
