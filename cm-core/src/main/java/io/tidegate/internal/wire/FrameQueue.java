package io.tidegate.internal.wire;

import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;

/**
 * A queue of frames, kept as their bytes in pooled pages, so that it makes no garbage and an idle one is small. It
 * has no bound of its own. One thread at a time may append while one at a time reads.
 */
public final class FrameQueue {
    private static final int BUSY_PAGE = 64 * 1024;

    private final PagePool pool;
    private final Tail tail;
    private PagePool.Page head = new PagePool.Page(0);
    private int position;
    private int end;

    public FrameQueue(PagePool pool) {
        this.pool = pool;
        this.tail = new Tail(head);
    }

    /** The writer's state, in an object of its own to keep it off the reader's cache line. */
    private static final class Tail {
        PagePool.Page page;

        Tail(PagePool.Page page) {
            this.page = page;
        }
    }

    /** Appends whole, padded frames. */
    public void append(ByteBuffer frames, int from, int bytes) {
        PagePool.Page page = room(bytes);
        page.bytes.put(page.end, frames, from, bytes);
        PagePool.Page.END.setRelease(page, page.end + bytes);
    }

    /** Appends one frame, with this header in place of its own. */
    public void append(long header, ByteBuffer frame, int at) {
        int bytes = Frames.padded(Frames.length(header));
        PagePool.Page page = room(bytes);
        page.bytes.putLong(page.end, header);
        EventFrame.copyPayload(frame, at, page.bytes, page.end, bytes);
        PagePool.Page.END.setRelease(page, page.end + bytes);
    }

    /** Appends a frame of a header and one number. */
    public void append(int type, int flags, long number) {
        int bytes = Frames.HEADER + Long.BYTES;
        PagePool.Page page = room(bytes);
        page.bytes.putLong(page.end, Frames.header(bytes, type, flags, 0));
        page.bytes.putLong(page.end + Frames.HEADER, number);
        PagePool.Page.END.setRelease(page, page.end + bytes);
    }

    /** Returns the header of the first frame, which is then at {@link #position} in {@link #buffer}; or 0 for none. */
    public long peek() {
        return position < end || advance() ? head.bytes.getLong(position) : 0;
    }

    public ByteBuffer buffer() {
        return head.bytes;
    }

    public int position() {
        return position;
    }

    /** Drops the first frame, whose header {@link #peek} gave. Its bytes stay valid until the next {@code peek}. */
    public void remove(long header) {
        position += Frames.padded(Frames.length(header));
    }

    /** Makes an empty queue write where it last did, which is still in cache. Only if one thread has both ends. */
    public void rewind() {
        if (head == tail.page) {
            head.end = 0;
            position = 0;
            end = 0;
        }
    }

    private boolean advance() {
        while (true) {
            // A page's end is final once it has a successor, so the successor is read first.
            PagePool.Page next = head.next;
            end = (int) PagePool.Page.END.getAcquire(head);
            if (position < end || next == null) {
                return position < end;
            }
            pool.give(head);
            head = next;
            position = 0;
        }
    }

    private PagePool.Page room(int bytes) {
        PagePool.Page page = tail.page;
        if (page.bytes.capacity() - page.end >= bytes) {
            return page;
        }
        // Pages double while the queue is in use, so a trickle keeps small ones for a long time.
        PagePool.Page next = pool.take(Math.max(bytes, Math.min(2 * page.bytes.capacity(), BUSY_PAGE)));
        page.next = next;
        tail.page = next;
        return next;
    }
}
