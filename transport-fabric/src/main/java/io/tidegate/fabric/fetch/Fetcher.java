package io.tidegate.fabric.fetch;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Reads through the lane, by asking the sender for the bytes. The pull thread begins a read and the loop fills it, under
 * this object's lock.
 */
public final class Fetcher {
    /** Small enough for the sender to queue, and for small events still to pass. */
    private static final int WINDOW = 4 * Fetch.MOST;

    private final LaneHost host;
    private final ArrayDeque<Read> toAsk = new ArrayDeque<>();
    private final ArrayDeque<Read> toFill = new ArrayDeque<>();

    /** How much of the first read in each queue is done. */
    private int asked;

    private int filled;
    private int awaited;
    private boolean closed;

    /** Makes one that asks through this host. */
    public Fetcher(LaneHost host) {
        this.host = host;
    }

    /** Begins a read, which is completed once its bytes have come. */
    public synchronized void fetch(Read read) {
        if (!closed) {
            toAsk.add(read);
            toFill.add(read);
            askForMore();
        }
    }

    /** Takes the payload of a DATA frame. */
    public synchronized void accept(ByteBuffer data) throws IOException {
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

    /** Drops the unfinished reads. */
    public synchronized void close() {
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
