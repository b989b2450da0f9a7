package io.tidegate.internal.log;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A place in a log: before one record, or at the end. It moves only forward. One thread at a time uses it, and sees to it
 * that the log is not trimmed past a record that it will read.
 *
 * @param <B> what holds the body of a large event
 */
public final class LogPosition<B> {
    private LogSegment<B> segment;
    private ByteBuffer page;
    private int at;
    private long index;

    /** Where the segment ended, in its page and as an index, when that was last looked at. */
    private int end;

    private long endIndex;

    /** The gaps that this position's reader has been told of. */
    private Gaps told;

    LogPosition(LogSegment<B> first) {
        segment = first;
        page = first.page;
        at = first.from;
        end = at;
        index = first.firstIndex;
        endIndex = index;
        told = first.gapsBefore;
    }

    /** Returns a position at the same place, whose reader knows of the gaps before it but for the one just before. */
    public LogPosition<B> copy() {
        var copy = new LogPosition<>(segment);
        copy.at = at;
        copy.index = index;
        copy.told = at > segment.from ? segment.gaps : segment.gapsBefore;
        return copy;
    }

    /** Looks at the log again, and returns whether a record follows. The methods about that record need this first. */
    public boolean hasNext() {
        while (true) {
            // A segment's mark is final once it has a successor, so the successor is read first.
            LogSegment<B> next = segment.next;
            long mark = segment.mark();
            end = (int) mark;
            endIndex = segment.indexAt(mark);
            if (at < end || next == null) {
                return at < end;
            }
            enter(next);
        }
    }

    /** Returns the bytes of the records that followed in this segment when {@link #hasNext} last looked. */
    public int runBytes() {
        return end - at;
    }

    /** Returns how many those are. */
    public int runRecords() {
        return (int) (endIndex - index);
    }

    /** Returns a length that none of them exceeds. */
    public int longestInRun() {
        return segment.longest;
    }

    public ByteBuffer page() {
        return page;
    }

    /** Returns where in the page the next record is. */
    public int at() {
        return at;
    }

    public long sequence() {
        return EventRecord.sequence(page, at);
    }

    /** Returns the next record's body, if it has one. */
    public @Nullable B body() {
        return segment.body;
    }

    public long index() {
        return index;
    }

    public long offset() {
        return segment.offsetAt(at);
    }

    /** Returns the size of all bodies before this position. */
    public long bodyBytes() {
        return segment.bodyBytesBefore + (at > segment.from ? segment.bodyBytes : 0);
    }

    /** Returns the totals that hold for the next record. */
    public Gaps gaps() {
        return segment.gaps;
    }

    /** Returns the totals that its reader has been told. */
    public Gaps told() {
        return told;
    }

    /** Notes that its reader has been told of all gaps before the next record. */
    public void tellGaps() {
        told = segment.gaps;
    }

    /** Notes that its reader needs no telling of gaps up to these totals. */
    public void tellGaps(Gaps totals) {
        told = totals;
    }

    /** Moves past records of the run. */
    public void advance(int records, int bytes) {
        index += records;
        at += bytes;
    }

    /** Moves as far towards an index as it can without reading a record. */
    public void approach(long target) {
        for (LogSegment<B> next = segment.next; next != null && next.firstIndex <= target; next = segment.next) {
            enter(next);
        }
        long mark = segment.mark();
        if (segment.indexAt(mark) <= target) {
            at = (int) mark;
            index = segment.indexAt(mark);
        }
    }

    /** Moves to an index, which the log has reached; unless it is there or beyond. */
    public void skipTo(long target) {
        approach(target);
        while (index < target) {
            advance(1, EventRecord.room(page.getLong(at)));
        }
    }

    /** Moves on by whole segments while what it skips lies before either bound, but not past the last record. */
    public void approachBounds(long offset, long bodyBytes) {
        for (LogSegment<B> next = segment.next;
                next != null && (next.firstOffset <= offset || segment.bodyBytesBefore < bodyBytes);
                next = segment.next) {
            enter(next);
        }
    }

    /** Lets go of the log, all of which it would otherwise keep from the garbage collector. */
    public void leave() {
        enter(new LogSegment<>(0, told));
    }

    private void enter(LogSegment<B> next) {
        segment = next;
        page = next.page;
        at = next.from;
        end = at;
        index = next.firstIndex;
    }
}
