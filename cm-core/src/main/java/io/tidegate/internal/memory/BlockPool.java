package io.tidegate.internal.memory;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import io.tidegate.spi.Body;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Blocks under one cap. Bytes are first reserved, which never waits, and then leased, which may map memory. An
 * outgoing block reads as zeros until it is written. An incoming one is not cleared, as it is filled whole before the
 * program gets it. Thread-safe.
 */
public final class BlockPool {
    /** Every segment of a block but the last has this size. */
    static final int SEGMENT = 1 << 30;

    private final String setting;
    private final long cap;
    private final boolean outgoing;
    private final Runnable onRelease;
    private final SlabSource source;
    private final FreeLists free;
    private final AtomicLong reserved = new AtomicLong();
    /** The reserved bytes that only withdrawn offers hold. A peer that is stopped never lets go, so they do not count. */
    private final AtomicLong excused = new AtomicLong();

    private final AtomicBoolean leakReported = new AtomicBoolean();
    private BlockPool copies = this;

    /**
     * Creates a pool that has mapped nothing yet.
     *
     * @param setting the name of the setting that holds the cap, for messages
     * @param outgoing true for blocks that the program fills, false for the targets of pulls
     * @param suppliers best first; plain memory follows them
     * @param onRelease run whenever reserved bytes fall, on any thread and under no lock of the pool's
     */
    public BlockPool(String setting, long cap, boolean outgoing, List<MemorySupplier> suppliers, Runnable onRelease) {
        this.setting = setting;
        this.cap = cap;
        this.outgoing = outgoing;
        this.onRelease = onRelease;
        source = new SlabSource(setting, outgoing, suppliers);
        free = new FreeLists(cap);
    }

    /** Returns a pool for blocks whose memory is another manager's. It maps nothing, and copies of them count against this one. */
    public BlockPool forForeignBlocks(String theirSetting) {
        var foreign = new BlockPool(theirSetting, 0, false, List.of(), () -> {});
        foreign.copies = this;
        return foreign;
    }

    /** {@return the most bytes that {@link #tryReserve} grants} */
    public long cap() {
        return cap;
    }

    /** {@return the bytes reserved, those of live blocks included} */
    public long reserved() {
        return reserved.get();
    }

    /** Reserves bytes if they fit under the cap, and returns whether they did. */
    public boolean tryReserve(long bytes) {
        requireSize(bytes);
        long before;
        do {
            before = reserved.get();
            if (bytes > 0 && bytes - excused.get() > cap - before) {
                return false;
            }
        } while (!reserved.compareAndSet(before, before + bytes));
        return true;
    }

    /** {@return how many bytes are lacking for a reservation of this size} */
    public long shortage(long bytes) {
        return Math.max(0, bytes - excused.get() - (cap - reserved.get()));
    }

    /** Leaves reserved bytes out of the count against the cap; or if they are negative, counts them again. */
    public void excuse(long bytes) {
        excused.addAndGet(bytes);
        if (bytes > 0) {
            onRelease.run();
        }
    }

    /** {@return the name of the setting that holds the cap} */
    public String setting() {
        return setting;
    }

    /** Reserves bytes, even past the cap. */
    public void overdraw(long bytes) {
        reserved.addAndGet(requireSize(bytes));
    }

    /** Gives back reserved bytes that did not become a block. */
    public void unreserve(long bytes) {
        if (requireSize(bytes) > 0) {
            reserved.addAndGet(-bytes);
            onRelease.run();
        }
    }

    /**
     * Turns reserved bytes into a block, whose last lease gives them back. It may map memory, so it is not for the
     * loop.
     *
     * @throws TidegateException if there is no memory, or the pool is closed; the reservation stays the caller's
     */
    public PooledBlock lease(long length) {
        requireOpen();
        requireSize(length);
        List<Slot> slots = new ArrayList<>(1);
        try {
            for (long left = length; left > 0; left -= SEGMENT) {
                int bytes = (int) Math.min(left, SEGMENT);
                Slot slot = free.take(bytes);
                slots.add(slot != null ? slot : map(bytes));
            }
        } catch (IOException | RuntimeException e) {
            free.giveBack(slots, true);
            throw new TidegateException(
                    "Cannot map memory for a block of " + length + " bytes, with " + reserved() + " of " + setting + "="
                            + cap + " reserved: " + e.getMessage() + ". Free some memory, or lower " + setting,
                    e);
        }
        return block(slots, length);
    }

    /** Reserves and leases at once, even past the cap: the caller holds what it copies from, so it must not wait. */
    public PooledBlock leaseForCopy(long length) {
        copies.overdraw(length);
        try {
            return copies.lease(length);
        } catch (RuntimeException e) {
            copies.unreserve(length);
            throw e;
        }
    }

    /** As {@link #lease}, but returns null rather than map memory; the reservation then stays the caller's. */
    public @Nullable PooledBlock leasePooled(long length) {
        requireSize(length);
        List<Slot> slots = new ArrayList<>(1);
        for (long left = length; left > 0; left -= SEGMENT) {
            Slot slot = free.take((int) Math.min(left, SEGMENT));
            if (slot == null) {
                free.giveBack(slots, true);
                return null;
            }
            slots.add(slot);
        }
        return block(slots, length);
    }

    /**
     * As {@link #lease}, for the loop, when {@link #leasePooled} has found nothing. The one slot comes from the C heap,
     * and joins the pool. The JVM bounds such memory, so follow this with {@link #mapSpare} on another thread.
     */
    public PooledBlock leaseUnmapped(int length) {
        requireOpen();
        int size = SizeClasses.slotSize(length);
        try {
            Slot slot = free.add(new Arena(new Slab(ByteBuffer.allocateDirect(size)), size, size));
            return block(List.of(slot), length);
        } catch (OutOfMemoryError e) {
            throw new TidegateException(
                    "No room for a block of " + length + " bytes. Raise -XX:MaxDirectMemorySize", e);
        }
    }

    /** Maps a slab for later blocks of this length, if there is memory, and faults in one's pages. Not for the loop. */
    public void mapSpare(int length) {
        try {
            Slot slot = map(length);
            Pages.write(List.of(new Segment(slot.arena().slab, slot.offset(), length)));
            free.giveBack(List.of(slot), true);
        } catch (IOException e) {
            LoggerFactory.getLogger(BlockPool.class).debug("No spare memory for {}", setting, e);
        }
    }

    /** As {@link #mapSpare}, unless so many are free already, or the cap has no room for them. */
    public void keepSpares(int length, int count) {
        List<Slot> found = Stream.generate(() -> Optional.ofNullable(free.take(length)))
                .limit(count)
                .flatMap(Optional::stream)
                .toList();
        free.giveBack(found, true);
        if (found.size() < count && shortage((long) count * length) == 0) {
            mapSpare(length);
        }
    }

    /**
     * Makes sealed blocks of these lengths out of memory that is not this pool's. Returns none unless its segments are cut
     * as those of such blocks are.
     *
     * @param onClosed run once all have been closed or dropped, on any thread, with whether no view can be in use
     */
    public List<PooledBlock> borrow(Body body, long[] lengths, Consumer<Boolean> onClosed) {
        List<Integer> cuts = new ArrayList<>();
        for (long length : lengths) {
            for (long left = length; left > 0; left -= SEGMENT) {
                cuts.add((int) Math.min(left, SEGMENT));
            }
        }
        if (!cuts.equals(body.segments().stream().map(Segment::length).toList())) {
            return List.of();
        }
        var open = new AtomicInteger(lengths.length);
        var viewed = new AtomicBoolean();
        Memory.Owner owner = reusable -> {
            viewed.compareAndSet(false, !reusable);
            if (open.decrementAndGet() == 0) {

                onClosed.accept(!viewed.get());
            }
        };
        List<PooledBlock> blocks = new ArrayList<>();
        int from = 0;
        for (long length : lengths) {
            int to = from + (int) ((length + SEGMENT - 1) / SEGMENT);
            var memory = new Memory(this, body.segments().subList(from, to), length, part -> false, owner);
            memory.markBorrowed();
            blocks.add(new PooledBlock(memory));
            from = to;
        }
        return blocks;
    }

    /** Makes a sealed block whose bytes are elsewhere. {@code onClosed} runs once it is closed or dropped, on any thread. */
    public PooledBlock standIn(long length, Origin origin, Runnable onClosed) {
        var memory = new Memory(this, List.of(), length, part -> false, reusable -> onClosed.run());
        memory.origin = length == 0 ? null : origin;
        memory.seal();
        return new PooledBlock(memory);
    }

    /** Retires the free slabs. Blocks that are still leased stay valid, and their slabs are retired after them. */
    public void close() {
        free.close();
    }

    private PooledBlock block(List<Slot> slots, long length) {
        Segment[] segments = new Segment[slots.size()];
        for (int i = 0; i < segments.length; i++) {
            Slot slot = slots.get(i);
            int bytes = (int) Math.min(SEGMENT, length - (long) i * SEGMENT);
            segments[i] = new Segment(slot.arena().slab, slot.offset(), bytes);
        }
        // The memory goes back before its reservation, so that whoever is woken finds it free.
        Memory.Owner owner = reusable -> {
            free.giveBack(slots, reusable);
            unreserve(length);
        };
        return new PooledBlock(new Memory(
                this,
                List.of(segments),
                length,
                part -> outgoing && slots.get(part).used(),
                owner));
    }

    void reportLeak(long length) {
        if (!free.isClosed() && leakReported.compareAndSet(false, true)) {
            LoggerFactory.getLogger(BlockPool.class)
                    .warn(
                            "A block of {} bytes was never closed, and counted against {} until it was garbage"
                                    + " collected. Close each block that you allocate or retain. This is reported once.",
                            length,
                            setting);
        }
    }

    private Slot map(int bytes) throws IOException {
        int slotSize = SizeClasses.slotSize(bytes);
        int slabSize = SizeClasses.slabSize(slotSize);
        free.makeRoom(slabSize);
        RetiredSlabs.collectIfOver(cap / 2);
        return free.add(new Arena(source.allocate(slabSize), slabSize, slotSize));
    }

    private void requireOpen() {
        if (free.isClosed()) {
            throw new ClosedException("Cannot allocate a block: the manager is closed");
        }
    }

    private static long requireSize(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("A block's length cannot be negative: " + bytes);
        }
        return bytes;
    }
}
