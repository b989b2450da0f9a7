package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneWriter;
import io.tidegate.spi.Frames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Packs frames into messages. The first frame after a quiet spell or a receive goes at once; the rest of a burst shares
 * messages, with no lock, clock or native call per frame. It belongs to the holder of the connection's write lock.
 */
final class Batcher implements LaneWriter {
    /** About what a send costs on a slow provider: frames closer together than this gain by sharing one. */
    private static final long BURST_NANOS = 10_000;

    private final LaneOperations operations;
    private final SendQueue queue;
    private final LaneHost host;
    private final ByteBuffer view;
    private final int messageBytes;
    private final int longestFrame;
    private @Nullable ByteBuffer longFrame;
    private @Nullable ByteBuffer claimedLong;

    /** Where the open message starts. */
    private int start;

    /** The open message's length so far, or 0 if it has no frame yet. */
    private int filled;

    private boolean inBurst;

    /** Set by the loop. It is only a hint, so its writes need no fence. */
    private final AtomicBoolean heard = new AtomicBoolean();

    Batcher(LaneOperations operations, LaneHost host, int messageBytes, int longestFrame) {
        this.operations = operations;
        this.host = host;
        this.messageBytes = messageBytes;
        this.longestFrame = longestFrame;
        queue = operations.sends();
        view = queue.newView();
    }

    /** A message has come from the peer, so the next frame may be an answer that it waits for. From the loop. */
    void heard() {
        if (!heard.get()) {
            heard.lazySet(true);
        }
    }

    @Override
    public @Nullable ByteBuffer claim(int bytes) throws IOException {
        claimedLong = null;
        if (filled != 0 && bytes > messageBytes - filled) {
            send();
        }
        if (filled == 0) {
            if (!queue.hasRoom() && !operations.findRoom()) {
                return null;
            }
            if (bytes > messageBytes - MessageHeader.BYTES) {
                claimedLong = longFrame(bytes);
                return claimedLong;
            }
            start = queue.next();
        }
        return view.limit(start + messageBytes).position(start + Math.max(filled, MessageHeader.BYTES));
    }

    @Override
    public void commit(long header) throws IOException {
        int bytes = Frames.padded(Frames.length(header));
        if (claimedLong != null) {
            operations.sendLong(claimedLong.limit(bytes).position(0).putLong(0, header));
            return;
        }
        int at = Math.max(filled, MessageHeader.BYTES);
        view.putLong(start + at, header);
        filled = at + bytes;
        if (heard.get()) {
            heard.lazySet(false);
            send();
        } else if (!inBurst) {
            if (System.nanoTime() - operations.lastPost() > BURST_NANOS) {
                send();
            } else {
                inBurst = true;
                host.requestFlush();
            }
        }
    }

    @Override
    public void flush() throws IOException {
        inBurst = false;
        if (filled != 0) {
            send();
        }
    }

    private void send() throws IOException {
        operations.send(takeOpenMessage());
    }

    /** Gives up the open message, and returns its length, or 0 if there is none. */
    int takeOpenMessage() {
        int length = filled;
        filled = 0;
        return length;
    }

    private ByteBuffer longFrame(int bytes) throws IOException {
        if (bytes > longestFrame) {
            throw new IOException("a frame of " + bytes + " bytes is over the lane's limit of " + longestFrame);
        }
        if (longFrame == null) {
            longFrame = ByteBuffer.allocateDirect(longestFrame).order(ByteOrder.LITTLE_ENDIAN);
        }
        return longFrame.clear();
    }
}
