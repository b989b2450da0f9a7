package io.tidegate.internal.memory;

import io.tidegate.Ranges;
import io.tidegate.spi.Body;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongConsumer;

/** Collects ranges of a body: as views of it, or by copying them. One thread uses each. */
public final class Gather {
    private static final ByteBuffer NONE = ByteBuffer.allocate(0);

    private final Body source;
    private final Iterator<Segment> targets;

    /** The rest of the source's segment from {@link #fromStart}, and the target's segment with the index to fill next. */
    private ByteBuffer from = NONE;

    private long fromStart;
    private ByteBuffer to = NONE;
    private int filled;

    private Gather(Body source, List<Segment> target) {
        this.source = source;
        targets = target.iterator();
    }

    /** Fills a new block, of the ranges' length, and seals it. */
    public static void copy(Body source, Ranges ranges, PooledBlock target) {
        target.unclearedBuffers();
        var gather = new Gather(source, target.segments());
        forEachRun(ranges, start -> gather.copyRun(start, ranges.run()));
        target.seal();
    }

    /** Returns the ranges where they lie. It takes a segment or more for each run. */
    public static Body view(Body source, Ranges ranges) {
        List<Segment> segments = new ArrayList<>();
        forEachRun(ranges, start -> {
            for (long done = 0; done < ranges.run(); ) {
                Segment piece = source.run(start + done, ranges.run() - done);
                segments.add(piece);
                done += piece.length();
            }
        });
        return new Body(segments);
    }

    private static void forEachRun(Ranges ranges, LongConsumer action) {
        if (ranges.run() > 0) {
            forEachRun(ranges.repeats(), ranges.repeats().size(), ranges.offset(), action);
        }
    }

    private static void forEachRun(List<Ranges.Repeat> repeats, int depth, long start, LongConsumer action) {
        if (depth == 0) {
            action.accept(start);
            return;
        }
        Ranges.Repeat repeat = repeats.get(depth - 1);
        for (long time = 0; time < repeat.count(); time++) {
            forEachRun(repeats, depth - 1, start + time * repeat.stride(), action);
        }
    }

    /** Runs ascend, so neither view ever moves back. */
    private void copyRun(long start, long length) {
        for (long at = start; at < start + length; ) {
            if (at - fromStart >= from.limit()) {
                from = source.run(at, Long.MAX_VALUE).view();
                fromStart = at;
            }
            if (filled == to.limit()) {
                to = targets.next().view();
                filled = 0;
            }
            int index = (int) (at - fromStart);
            int bytes = (int) Math.min(start + length - at, Math.min(from.limit() - index, to.limit() - filled));
            switch (bytes) {
                case Long.BYTES -> to.putLong(filled, from.getLong(index));
                case Integer.BYTES -> to.putInt(filled, from.getInt(index));
                default -> to.put(filled, from, index, bytes);
            }
            filled += bytes;
            at += bytes;
        }
    }
}
