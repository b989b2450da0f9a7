package io.tidegate.internal.client;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.channel.send.PublishedStreams;
import io.tidegate.internal.channel.send.SendMemory;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.wire.PeerLink;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Leases outgoing blocks, and waits for room for them. Thread-safe. */
public final class BlockAllocator {
    private final Loop loop;
    private final SendMemory memory;
    private final PublishedStreams streams;
    private final Supplier<List<? extends PeerLink>> peers;
    private final RoomWait.Limit limit;

    public BlockAllocator(
            Loop loop,
            SendMemory memory,
            PublishedStreams streams,
            Supplier<List<? extends PeerLink>> peers,
            AttrList settings) {
        this.loop = loop;
        this.memory = memory;
        this.streams = streams;
        this.peers = peers;
        this.limit = RoomWait.Limit.of(settings);
    }

    /** Leases a block, waiting as the manager's settings say. */
    public PooledBlock allocate(long length) {
        return allocate(length, limit);
    }

    public PooledBlock allocate(long length, Duration timeout) {
        return allocate(length, RoomWait.Limit.given(timeout));
    }

    PooledBlock allocate(long length, RoomWait.Limit patience) {
        long cap = memory.pool().cap();
        if (length < 0) {
            throw new IllegalArgumentException("a block cannot have a length of " + length);
        } else if (length > cap) {
            throw new TidegateException(Units.formatSize(length) + " (" + length
                    + " bytes) can never fit in memory.send=" + Units.formatSize(cap) + "; raise that setting");
        }
        PooledBlock block = memory.tryAllocate(length);
        return block != null ? block : await(memory.pool(), length, patience, () -> memory.tryAllocate(length));
    }

    /** Leases the parts of a stored event, of any size. */
    List<PooledBlock> allocateParts(long[] lengths) {
        return await(
                memory.replayPool(),
                Math.min(LongStream.of(lengths).sum(), memory.pool().cap()),
                limit,
                () -> {
                    memory.checkOpen();
                    return memory.tryAllocateForReplay(lengths);
                });
    }

    private <R> R await(BlockPool pool, long length, RoomWait.Limit patience, Supplier<@Nullable R> attempt) {
        memory.countWaiters(1);
        try {
            return await(pool, length, new RoomWait(loop, "allocate", patience), attempt);
        } finally {
            memory.countWaiters(-1);
        }
    }

    private <R> R await(BlockPool pool, long length, RoomWait wait, Supplier<@Nullable R> attempt) {
        while (true) {
            long seen = memory.changed.epoch();
            R block = attempt.get();
            if (block == null && streams.mayGiveWay()) {
                loop.call(() -> streams.giveWay(pool, length));
                block = attempt.get();
            }
            if (block != null) {
                return block;
            }
            List<PeerLink> holders = peers.get().stream()
                    .filter(peer -> peer.transfers().hasOffers())
                    .map(PeerLink.class::cast)
                    .toList();
            boolean forWindow = holders.stream().anyMatch(PeerLink::isPeerShut);
            wait.await(memory.changed, seen, holders, forWindow, () -> shortage(pool, length, holders));
        }
    }

    private static String shortage(BlockPool pool, long length, List<PeerLink> holders) {
        String by = holders.isEmpty() ? "" : " by " + holders.get(0).who() + (holders.size() > 1 ? " and others" : "");
        return Units.formatSize(pool.reserved()) + " of memory.send=" + Units.formatSize(pool.cap())
                + " is in blocks that are open, unhandled, read in place or not yet pulled" + by
                + ", and there was no room for "
                + Units.formatSize(length);
    }
}
