package io.tidegate.socket;

import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The sender's side of one link: the bodies that are exported, and the ranges of them that the peer has granted, cut
 * into DATA frames. Thread-safe: grants come from the loop without the write lock, and frames are taken under it.
 */
final class GrantQueue {
    /** Long enough to hide the cost of a system call; short enough for other frames to pass every 100 µs or so. */
    static final int LONGEST_PIECE = 512 << 10;

    static final int MOST_VIEWS = 32;

    /** Bodies up to this size go one after another; a longer one takes turns, so that it holds up no other channel. */
    private static final int TURN = 4 << 20;

    private final Map<Long, Export> exports = new HashMap<>();
    private final Deque<Export> waiting = new ArrayDeque<>();
    private long sentThisTurn;

    /** The contents of one DATA frame: views of the body's own memory. */
    record Piece(long id, long offset, int length, List<ByteBuffer> views) {}

    private record Range(long from, long to) {}

    synchronized ExportedBody export(long id, Body body) {
        var export = new Export(id, body);
        exports.put(id, export);
        return export;
    }

    /** Takes a GRANT, and returns whether it gives anything to send. */
    synchronized boolean add(long id, long offset, long length) throws ProtocolException {
        Export export = exports.get(id);
        if (export == null) {
            throw RangeFrames.violation("a grant for the event " + id + ", which is not on offer");
        }
        if (export.stopped) {
            return false;
        }
        if (offset < 0 || length <= 0 || length > export.body.length() - offset) {
            throw RangeFrames.violation(
                    "a grant of " + length + " bytes at " + offset + " of a body of " + export.body.length());
        }
        if (export.ranges.size() == GrantedChunks.DEPTH) {
            throw RangeFrames.violation("more than " + GrantedChunks.DEPTH + " grants at once for one event");
        }
        if (export.ranges.isEmpty()) {
            waiting.addLast(export);
        }
        export.ranges.addLast(new Range(offset, offset + length));
        return true;
    }

    synchronized boolean isEmpty() {
        return waiting.isEmpty();
    }

    /** {@return the next frame's worth, which now counts as sent; or null if nothing is granted} */
    synchronized @Nullable Piece next() {
        Export export = waiting.peekFirst();
        if (export == null) {
            return null;
        }
        Range range = export.ranges.removeFirst();
        long end = Math.min(range.to, range.from + LONGEST_PIECE);
        long at = range.from;
        List<ByteBuffer> views = new ArrayList<>();
        while (at < end && views.size() < MOST_VIEWS) {
            Segment run = export.body.run(at, end - at);
            views.add(run.view());
            at += run.length();
        }
        if (at < range.to) {
            export.ranges.addFirst(new Range(at, range.to));
        }
        sentThisTurn += at - range.from;
        if (export.ranges.isEmpty() || sentThisTurn >= TURN) {
            sentThisTurn = 0;
            waiting.removeFirst();
            if (!export.ranges.isEmpty()) {
                waiting.addLast(export);
            }
        }
        return new Piece(export.id, range.from, (int) (at - range.from), views);
    }

    /** One body, and its ranges that are still to be sent. The queue's lock guards it. */
    private final class Export implements ExportedBody {
        final long id;
        final Body body;
        final Deque<Range> ranges = new ArrayDeque<>(2);
        boolean stopped;

        Export(long id, Body body) {
            this.id = id;
            this.body = body;
        }

        @Override
        public void stopSending() {
            synchronized (GrantQueue.this) {
                stopped = true;
                if (!ranges.isEmpty()) {
                    ranges.clear();
                    waiting.remove(this);
                }
            }
        }

        @Override
        public void release() {
            synchronized (GrantQueue.this) {
                stopSending();
                exports.remove(id);
            }
        }
    }
}
