package io.tidegate.internal.log;

import io.tidegate.internal.format.Buffers;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Encoded events in order, as a chain of segments in pooled pages. It has no bound of its own.
 *
 * <p>An event has an <i>index</i>, counted from 0, and an <i>offset</i>, which counts the bytes before it. One thread at a
 * time appends. Meanwhile one thread at a time moves the {@linkplain LogPosition positions} and trims. Any thread may ask
 * where the log ends.
 *
 * @param <B> what holds the body of a large event
 */
@SuppressWarnings("ReferenceEquality") // pages and totals are told apart by identity
public final class EventLog<B> {
    /** What a pulled event adds to the offset, beyond its record. The body itself counts against memory. */
    public static final int BODY_CHARGE = 4096;

    private static final int BUSY_PAGE = 64 * 1024;

    /** A log that has carried this much gets pages of twice that size, so that its segments make next to no garbage. */
    private static final long SUSTAINED_BYTES = 16L << 20;

    /** What the current pages of a manager's busy logs should add up to, so that they stay in one core's cache. */
    private static final long CACHED_BYTES = 512 * 1024;

    static final ByteBuffer NO_PAGE = Buffers.allocate(0);

    private final PagePool pool;
    private final Consumer<B> onTrimmed;
    private volatile LogSegment<B> tail;
    private LogSegment<B> head;

    // The appender's.
    private ByteBuffer page = NO_PAGE;
    private int end;
    private long appendedCount;
    private long appendedOffset;
    private long takenAtPage;
    private Gaps gaps;

    /** The segment that the next record may join, if there is one. */
    private @Nullable LogSegment<B> open;

    /** {@code onTrimmed} takes each body that the log is done with. */
    public EventLog(PagePool pool, Gaps gaps, Consumer<B> onTrimmed) {
        this(pool, 0, gaps, onTrimmed);
    }

    /** Makes one that carries on after so many events, none of which it has. */
    public EventLog(PagePool pool, long earlier, Gaps gaps, Consumer<B> onTrimmed) {
        this.pool = pool;
        this.gaps = gaps;
        this.onTrimmed = onTrimmed;
        head = new LogSegment<>(earlier, gaps);
        appendedCount = earlier;
        tail = head;
    }

    // For the appender.

    /** Returns a page with at least so much room from {@link #claimedAt}. */
    public ByteBuffer claim(int bytes) {
        if (page.capacity() - end < bytes) {
            ByteBuffer next = pool.take(Math.max(bytes, nextPageSize()));
            takenAtPage = pool.takenBytes() - next.capacity();
            if (page != tail.page) {
                pool.give(page);
            }
            page = next;
            end = 0;
            open = null;
        }
        return page;
    }

    public int claimedAt() {
        return end;
    }

    /** Publishes the records that have been written into the claimed room, none of them longer than {@code longest}. */
    public void commit(int records, int bytes, int longest) {
        LogSegment<B> segment = open;
        if (segment == null) {
            open = link(new LogSegment<>(tail, page, end, gaps, null, 0, 0), records, bytes, longest);
            return;
        }
        if (longest > segment.longest) {
            segment.longest = longest;
        }
        segment.publish(records, bytes);
        appended(records, bytes);
    }

    /** Appends a copy of one record, and its body if it has one, which adds {@code charge} to the offset. */
    public void append(ByteBuffer bytes, int at, @Nullable B body, long bodyBytes, int charge) {
        long word = bytes.getLong(at);
        int room = EventRecord.room(word);
        claim(room).put(end, bytes, at, room);
        if (body == null) {
            commit(1, room, EventRecord.length(word));
        } else {
            link(new LogSegment<>(tail, page, end, gaps, body, bodyBytes, charge), 1, room, EventRecord.length(word));
            appendedOffset += charge;
            open = null;
        }
    }

    /** Sets the totals that hold from the next record on. */
    public void setGaps(Gaps totals) {
        if (totals != gaps) {
            gaps = totals;
            open = null;
        }
    }

    public Gaps gaps() {
        return gaps;
    }

    /** As {@link #endIndex}, but cheaper. */
    public long appendedCount() {
        return appendedCount;
    }

    /** As {@link #endOffset}, but cheaper. */
    public long appendedOffset() {
        return appendedOffset;
    }

    // For any thread.

    public long endIndex() {
        LogSegment<B> last = last();
        return last.indexAt(last.mark());
    }

    public long endOffset() {
        LogSegment<B> last = last();
        return last.offsetAt((int) last.mark());
    }

    /** Returns the size of all bodies ever appended. */
    public long endBodyBytes() {
        LogSegment<B> last = last();
        return last.bodyBytesBefore + last.bodyBytes;
    }

    // For whoever moves the positions.

    /** Returns a new position, at the first record that is still here or a little before. */
    public LogPosition<B> start() {
        return new LogPosition<>(head);
    }

    /** Returns whether trimming could free anything. */
    public boolean mayTrim() {
        return head.next != null || head.body != null;
    }

    /** Frees the bodies before an index, and the pages that hold nothing from there on. */
    public void trimTo(long index) {
        while (true) {
            B body = head.body;
            if (body != null && index > head.firstIndex) {
                head.body = null;
                onTrimmed.accept(body);
            }
            LogSegment<B> next = head.next;
            if (next == null || next.firstIndex > index) {
                return;
            }
            if (next.page != head.page) {
                pool.give(head.page);
            }
            head = next;
        }
    }

    /** Pages double while the log is in use, up to its share of the traffic. So a trickle keeps small ones. */
    private int nextPageSize() {
        long share = CACHED_BYTES * page.capacity() / Math.max(1, pool.takenBytes() - takenAtPage);
        long largest = Math.min(2L * page.capacity(), appendedOffset < SUSTAINED_BYTES ? BUSY_PAGE : 2 * BUSY_PAGE);
        return (int) Math.min(largest, Long.highestOneBit(share));
    }

    private LogSegment<B> link(LogSegment<B> segment, int records, int bytes, int longest) {

        segment.longest = longest;
        segment.publish(records, bytes);
        tail.next = segment;
        tail = segment;
        appended(records, bytes);
        return segment;
    }

    private void appended(int records, int bytes) {
        end += bytes;
        appendedCount += records;
        appendedOffset += bytes;
    }

    /** A position can reach a segment just before it becomes the tail, and must never seem to be past the end. */
    private LogSegment<B> last() {
        LogSegment<B> last = tail;
        LogSegment<B> next = last.next;
        return next != null ? next : last;
    }
}
