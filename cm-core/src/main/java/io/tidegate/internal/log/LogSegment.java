package io.tidegate.internal.log;

import io.tidegate.internal.loop.Handles;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Records that lie together in one page, with no gap between them; or one record with a body. Only a log's first segment
 * is ever empty. The appender writes it, and any thread may read what its mark covers.
 *
 * @param <B> what holds a body
 */
final class LogSegment<B> {
    private static final VarHandle MARK = Handles.find(MethodHandles.lookup(), "mark", long.class);

    final ByteBuffer page;
    final int from;
    final long firstIndex;
    final long firstOffset;

    /** The size of all bodies before this segment, and of its own. */
    final long bodyBytesBefore;

    final long bodyBytes;

    /** What its record counts for beyond its bytes, which is 0 unless it has a body. */
    final int charge;

    /** The gaps up to the segment before, and with the one between that and this. */
    final Gaps gapsBefore;

    final Gaps gaps;

    /** Null once the log has been trimmed past it. */
    @Nullable
    B body;

    /** No record that the mark covers is longer. */
    int longest;

    /** Once it is set, the mark is final. */
    volatile @Nullable LogSegment<B> next;

    /** The count of records, and below that their end in the page. One word, so that the two are read together. */
    private long mark;

    /** Makes a log's first. */
    LogSegment(long firstIndex, Gaps gaps) {
        this.firstIndex = firstIndex;
        this.gaps = gaps;
        gapsBefore = gaps;
        page = EventLog.NO_PAGE;
        from = 0;
        firstOffset = 0;
        bodyBytesBefore = 0;
        bodyBytes = 0;
        charge = 0;
    }

    LogSegment(
            LogSegment<B> before, ByteBuffer page, int from, Gaps gaps, @Nullable B body, long bodyBytes, int charge) {
        this.page = page;
        this.from = from;
        this.gaps = gaps;
        this.body = body;
        this.bodyBytes = bodyBytes;
        this.charge = charge;
        firstIndex = before.indexAt(before.mark);
        firstOffset = before.offsetAt((int) before.mark);
        bodyBytesBefore = before.bodyBytesBefore + before.bodyBytes;
        gapsBefore = before.gaps;
        mark = from;
    }

    void publish(int records, int bytes) {
        MARK.setRelease(this, mark + ((long) records << 32) + bytes);
    }

    long mark() {
        return (long) MARK.getAcquire(this);
    }

    long indexAt(long someMark) {
        return firstIndex + (someMark >>> 32);
    }

    long offsetAt(int at) {
        return firstOffset + (at - from) + (at > from ? charge : 0);
    }
}
