package io.tidegate.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ClosedException;
import io.tidegate.TidegateException;
import io.tidegate.spi.MemorySupplier;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BlockPoolTest {
    private static final int MIB = 1 << 20;

    private final AtomicInteger releases = new AtomicInteger();
    private final AtomicLong mapped = new AtomicLong();
    private final BlockPool pool = pool(64 * MIB, (bytes, outgoing) -> {
        Slab slab = new PlainMemory().allocate(bytes, outgoing);
        mapped.addAndGet(bytes);
        slab.whenRetired(() -> mapped.addAndGet(-bytes));
        return slab;
    });

    private interface Supplier extends MemorySupplier {
        @Override
        default String name() {
            return "test";
        }

        @Override
        default int priority() {
            return 0;
        }
    }

    @Test
    void reservationsStopAtTheCapUnlessOverdrawn() {
        assertThat(pool.tryReserve(64 * MIB)).isTrue();
        assertThat(pool.tryReserve(1)).isFalse();
        assertThat(pool.tryReserve(Long.MAX_VALUE)).isFalse();
        pool.overdraw(5);
        assertThat(pool.tryReserve(0)).isTrue();
        pool.unreserve(6);
        assertThat(pool.reserved()).isEqualTo(64 * MIB - 1);
        assertThat(releases).hasValue(1);
    }

    @Test
    void theLastLeaseGivesTheReservationBack() {
        PooledBlock block = allocate(pool, 100);
        PooledBlock second = block.retain();
        block.close();
        block.close();
        assertThat(pool.reserved()).isEqualTo(100);
        second.close();
        assertThat(pool.reserved()).isZero();
        assertThat(releases).hasValue(1);
    }

    @Test
    void theSlabFreedLastIsReusedFirstAndWithoutMapping() {
        assertThat(pool.leasePooled(MIB)).isNull();
        PooledBlock first = allocate(pool, MIB);
        PooledBlock last = allocate(pool, MIB);
        Slab warm = segment(last).slab();
        first.close();
        last.close();

        pool.overdraw(MIB - 100);
        try (PooledBlock again = pool.leasePooled(MIB - 100)) {
            assertThat(segment(again).slab()).isSameAs(warm);
        }
    }

    @Test
    void smallBlocksShareASlabWithoutOverlap() {
        List<PooledBlock> blocks =
                IntStream.range(0, 100).mapToObj(i -> allocate(pool, 100)).toList();
        assertThat(blocks.stream().map(block -> segment(block).slab()).distinct())
                .hasSize(1);
        assertThat(blocks.stream().map(block -> segment(block).offset() / 100)).doesNotHaveDuplicates();
        blocks.forEach(PooledBlock::close);
    }

    @Test
    void aSizeClassWastesAtMostAnEighth() {
        for (long bytes = 512; bytes <= BlockPool.SEGMENT; bytes += 1 + bytes / 100) {
            assertThat((long) SizeClasses.slotSize((int) bytes)).isBetween(bytes, bytes + bytes / 8);
        }
        assertThat(SizeClasses.slotSize(BlockPool.SEGMENT - 1)).isEqualTo(BlockPool.SEGMENT);
    }

    @Test
    void changingSizesKeepMappedMemoryNearTheCap() {
        for (int size = 100; size < 64 * MIB; size += size / 7) {
            allocate(pool, size).close();
            assertThat(mapped.get()).isLessThanOrEqualTo(76 * MIB);
        }
    }

    @Test
    void retiredSlabsDoNotPileUpWhileTheHeapIsQuiet() {
        List<WeakReference<ByteBuffer>> buffers = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            try (PooledBlock block = allocate(pool, 64 * MIB)) {
                buffers.add(new WeakReference<>(segment(block).slab().buffer()));
                block.quarantine();
            }
        }
        assertThat(buffers.stream().filter(buffer -> !buffer.refersTo(null)).count())
                .isLessThanOrEqualTo(6);
    }

    @Test
    void quarantinedMemoryIsNeverHandedOutAgain() {
        try (PooledBlock neighbour = allocate(pool, 64)) {
            Segment lost;
            try (PooledBlock block = allocate(pool, 64)) {
                lost = segment(block);
                block.quarantine();
            }
            assertThat(pool.reserved()).isEqualTo(neighbour.length());
            List<PooledBlock> later =
                    IntStream.range(0, 2000).mapToObj(i -> allocate(pool, 64)).toList();
            assertThat(later.stream().map(BlockPoolTest::segment))
                    .noneMatch(segment -> segment.slab() == lost.slab() && segment.offset() == lost.offset());
            later.forEach(PooledBlock::close);
        }
    }

    @Test
    void closingRetiresFreeSlabsAtOnceAndLeasedOnesOnRelease() {
        allocate(pool, 2 * MIB).close();
        try (PooledBlock block = allocate(pool, MIB)) {
            pool.close();
            assertThat(mapped).hasValue(MIB);
            block.put(0, new long[] {1});
            assertThatThrownBy(() -> pool.lease(1)).isInstanceOf(ClosedException.class);
        }
        assertThat(mapped).hasValue(0);
    }

    @Test
    void aDroppedBlockIsReclaimedButItsViewIsNotReused() {
        ByteBuffer view = allocate(pool, MIB).buffers()[0].put(0, (byte) 7);
        await().atMost(Duration.ofMinutes(1)).until(() -> {
            System.gc();
            return pool.reserved() == 0;
        });
        try (PooledBlock next = allocate(pool, MIB)) {
            next.put(0, new byte[] {9});
        }
        assertThat(view.get(0)).isEqualTo((byte) 7);
    }

    @Test
    void aSupplierWithNoRoomYieldsToTheNext() {
        BlockPool fallback = pool(MIB, (bytes, outgoing) -> {
            throw new IOException("full");
        });
        try (PooledBlock block = allocate(fallback, MIB)) {
            assertThat(segment(block).length()).isEqualTo(MIB);
        }
    }

    @Test
    void aFailedLeaseGivesTheSizesAndLeavesTheReservation() {
        BlockPool broken = pool(MIB, (bytes, outgoing) -> {
            throw new IllegalStateException("broken");
        });
        assertThatThrownBy(() -> allocate(broken, 1234))
                .isInstanceOf(TidegateException.class)
                .hasMessageContainingAll("1234 bytes", "memory.send=1048576", "broken");
        assertThat(broken.reserved()).isEqualTo(1234);
    }

    @Test
    void anInterruptNeitherFailsALeaseNorIsLost() {
        Slab slab = new Slab(ByteBuffer.allocateDirect(MIB));
        AtomicInteger calls = new AtomicInteger();
        BlockPool disturbed = pool(MIB, (bytes, outgoing) -> {
            if (calls.incrementAndGet() == 1) {
                Thread.currentThread().interrupt();
                throw new ClosedByInterruptException();
            }
            return slab;
        });
        try (PooledBlock during = allocate(disturbed, MIB);
                PooledBlock after = allocate(pool, MIB)) {
            assertThat(segment(during).slab()).isSameAs(slab);
            assertThat(mapped).hasValue(after.length());
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    private BlockPool pool(long cap, Supplier supplier) {
        return new BlockPool("memory.send", cap, true, List.of(supplier), releases::incrementAndGet);
    }

    static PooledBlock allocate(BlockPool pool, long length) {
        assertThat(pool.tryReserve(length)).isTrue();
        return pool.lease(length);
    }

    private static Segment segment(PooledBlock block) {
        return block.segments().get(0);
    }
}
