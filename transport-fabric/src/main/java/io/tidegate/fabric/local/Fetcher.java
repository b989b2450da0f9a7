package io.tidegate.fabric.local;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Reads through the ring, by asking the sender for the bytes. The pull thread begins a read and the loop fills it, under
 * this object's lock.
 */
final class Fetcher {
    /** Half a ring, so that the sender has room for what is asked, and small events still pass. */
    private static final int WINDOW = 4 * Fetch.MOST;

    private final LaneHost host;
    private final ArrayDeque<Read> toAsk = new ArrayDeque<>();
    private final ArrayDeque<Read> toFill = new ArrayDeque<>();

    /** How much of the first read in each queue is done. */
    private int asked;

    private int filled;
    private int awaited;
    private boolean closed;

    Fetcher(LaneHost host) {
        this.host = host;
    }

    synchronized void fetch(Read read) {
        if (!closed) {
            toAsk.add(read);
            toFill.add(read);
            askForMore();
        }
    }

    synchronized void accept(ByteBuffer data) throws IOException {
        int count = data.remaining();
        Read read = toFill.peek();
        if (read == null || count > awaited || count > read.target().length() - filled) {
            throw new IOException("a DATA frame with " + count + " bytes that were not asked for");
        }
        Segment target = read.target();
        target.slab().buffer().put(target.offset() + filled, data, data.position(), count);
        filled += count;
        awaited -= count;
        if (filled == target.length()) {
            filled = 0;
            toFill.remove().complete(null);
        }
        askForMore();
    }

    synchronized void close() {
        closed = true;
        toAsk.clear();
        toFill.clear();
    }

    private void askForMore() {
        while (!toAsk.isEmpty() && awaited + Fetch.MOST <= WINDOW) {
            Read read = toAsk.element();
            int length = Math.min(Fetch.MOST, read.target().length() - asked);
            host.send(Fetch.TYPE, new Fetch(read.address() + asked, read.key(), length).encode());
            awaited += length;
            asked += length;
            if (asked == read.target().length()) {
                asked = 0;
                toAsk.remove();
            }
        }
    }
}
