package io.tidegate.internal.memory;

import io.tidegate.spi.Segment;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The pages of a block that still hold an earlier block's bytes. A page is cleared when it could first be seen, and
 * never if it is overwritten before that. Thread-safe; callers hold the memory.
 */
final class StalePages {
    private static final int PAGE = 4096;
    private static final int PAGES_PER_SEGMENT = BlockPool.SEGMENT / PAGE;
    private static final byte[] ZEROS = new byte[PAGE];

    private final List<Segment> segments;
    private final long length;
    private final BitSet pages = new BitSet(0);

    /** Set only after the last zeros are written, so that whoever sees it needs no lock. */
    private volatile boolean none;

    /** Starts with all the pages of the segments whose index {@code isStale} accepts. */
    StalePages(List<Segment> segments, long length, IntPredicate isStale) {
        this.segments = segments;
        this.length = length;
        for (int i = 0; i < segments.size(); i++) {
            if (isStale.test(i)) {
                int first = i * PAGES_PER_SEGMENT;
                pages.set(first, first + pageAfter(segments.get(i).length()));
            }
        }
        none = pages.isEmpty();
    }

    /** Makes a range fit to be seen. */
    void clear(long from, long to) {
        if (none || from == to) {
            return;
        }
        synchronized (this) {
            int end = pageAfter(to);
            for (int page = pageOf(from); page < end; page++) {
                if (pages.get(page)) {
                    zero(startOf(page), startOf(page + 1));
                }
            }
            forget(from, to);
        }
    }

    /** Notes a range that the caller is about to overwrite, and clears the rest of the pages at its two ends. */
    void claim(long from, long to) {
        if (none || from == to) {
            return;
        }
        synchronized (this) {
            if (pages.get(pageOf(from))) {
                zero(startOf(pageOf(from)), from);
            }
            if (pages.get(pageOf(to - 1))) {
                zero(to, startOf(pageAfter(to)));
            }
            forget(from, to);
        }
    }

    /** Claims the whole block for a write that may stop short, and returns what to {@link #giveBack} after it. */
    synchronized BitSet claimAll() {
        var claimed = (BitSet) pages.clone();
        claim(0, length);
        return claimed;
    }

    /** Ends a write that filled the first {@code written} bytes. */
    synchronized void giveBack(BitSet claimed, long written) {
        pages.or(claimed);
        none = pages.isEmpty();
        claim(0, written);
    }

    private void forget(long from, long to) {
        pages.clear(pageOf(from), pageAfter(to));
        none = pages.isEmpty();
    }

    /** The range lies within one page, and so within one segment. */
    private void zero(long from, long to) {
        if (from < to) {
            Segment segment = segments.get((int) (from / BlockPool.SEGMENT));
            int at = segment.offset() + (int) (from % BlockPool.SEGMENT);
            segment.slab().buffer().put(at, ZEROS, 0, (int) (to - from));
        }
    }

    private long startOf(int page) {
        return Math.min((long) page * PAGE, length);
    }

    private static int pageOf(long offset) {
        return (int) (offset / PAGE);
    }

    private static int pageAfter(long end) {
        return pageOf(end + PAGE - 1);
    }
}
