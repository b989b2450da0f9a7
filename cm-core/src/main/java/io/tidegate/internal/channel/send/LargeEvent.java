package io.tidegate.internal.channel.send;

import io.tidegate.Block;
import io.tidegate.FormatException;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.memory.BlockPool;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.spi.Body;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an event that lie outside its record: its blocks, and its value if that is too long to go inline. They
 * are kept until the last log or offer lets go. Thread-safe.
 */
public final class LargeEvent {
    /** Why somebody keeps it. */
    enum Hold {
        /** A lossless subscriber needs it. */
        FIRM,
        /** It may be given up if the publisher needs the memory. */
        LOOSE,
        /** It has been given up, and a peer has yet to let go. */
        WITHDRAWN
    }

    final List<PooledBlock> parts = new ArrayList<>();
    final Body body;

    /** Set before it enters a log. */
    long sequence;

    private final long[] lengths;
    private int firm;
    private int loose = 1;
    private int withdrawn;
    private boolean excused;

    /**
     * Seals and retains the blocks. Its maker holds it, until {@link #release()}.
     *
     *
     * @param spill the block that holds the value, if there is one, which this takes over
     */
    public LargeEvent(@Nullable PooledBlock spill, int valueBytes, List<Block> blocks) {

        List<Segment> segments = new ArrayList<>();
        lengths = new long[blocks.size() + (spill == null ? 0 : 1)];
        try {
            if (spill != null) {
                parts.add(spill);
                lengths[0] = valueBytes;
                spill.segments().forEach(whole -> segments.add(new Segment(whole.slab(), whole.offset(), valueBytes)));
            }
            for (Block block : blocks) {
                PooledBlock lease = PooledBlock.of(block).retain();
                lengths[parts.size()] = lease.length();
                parts.add(lease);
                segments.addAll(lease.segments());
            }
            if (parts.size() > EventRecord.PARTS_LIMIT || segments.size() > Frames.SEGMENT_LIMIT) {
                throw new FormatException("an event holds " + blocks.size() + " blocks, in " + segments.size()
                        + " pieces of up to 1 GiB; the limits are " + (EventRecord.PARTS_LIMIT - 1) + " and "
                        + Frames.SEGMENT_LIMIT);
            }
            parts.forEach(PooledBlock::seal);
        } catch (RuntimeException e) {
            parts.forEach(PooledBlock::close);
            throw e;
        }
        body = new Body(segments);
    }

    public long[] partLengths() {
        return lengths;
    }

    /** Ends its maker's hold. */
    public void release() {
        move(Hold.LOOSE, null);
    }

    /** Returns how much of a pool it would free by being given up, unless a lossless cursor has yet to pass it. */
    synchronized long spareBytes(BlockPool pool) {
        return firm > 0 || loose == 0
                ? 0
                : parts.stream()
                        .filter(part -> part.pool() == pool)
                        .mapToLong(PooledBlock::length)
                        .sum();
    }

    /** Turns one kind of hold into another, where null is none. */
    void move(@Nullable Hold from, @Nullable Hold to) {
        boolean over;
        int excuse;
        synchronized (this) {
            firm += change(Hold.FIRM, from, to);
            loose += change(Hold.LOOSE, from, to);
            withdrawn += change(Hold.WITHDRAWN, from, to);
            boolean unwanted = firm + loose == 0;
            over = unwanted && withdrawn == 0;
            boolean lingers = unwanted && !over;
            excuse = lingers == excused ? 0 : lingers ? 1 : -1;
            excused = lingers;
        }
        for (int i = 0; excuse != 0 && i < parts.size(); i++) {
            parts.get(i).pool().excuse(excuse * parts.get(i).length());
        }
        if (over) {
            parts.forEach(PooledBlock::close);
        }
    }

    private static int change(Hold kind, @Nullable Hold from, @Nullable Hold to) {
        return (to == kind ? 1 : 0) - (from == kind ? 1 : 0);
    }
}
