package io.tidegate.tests.plugin;

import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The receiver's side of one link's large events. It asks for nothing but the chunks that the core hands out, which is
 * all that a transport must do to obey a schedule. The loop owns it.
 */
final class PipeFetches {
    private final LinkHost host;

    /** The chunks asked for. The sender answers all, in the same order, so data always belongs to the first. */
    private final Queue<PullChunk> fetching = new ArrayDeque<>();

    private long arrivedOfFirst;

    PipeFetches(LinkHost host) {
        this.host = host;
    }

    void onData(Message data) {
        assert host.inLoop();
        Message.expect(!fetching.isEmpty(), "data that was not asked for");
        PullChunk chunk = fetching.element();
        ByteBuffer bytes = data.bytes();
        Message.expect(
                data.id() == ((Incoming) chunk.source()).id && bytes.limit() <= chunk.length() - arrivedOfFirst,
                "data that was not asked for");
        for (int copied = 0; copied < bytes.limit(); ) {
            Segment run = chunk.target(arrivedOfFirst, bytes.limit() - copied);
            run.view().put(0, bytes, copied, run.length());
            copied += run.length();
            arrivedOfFirst += run.length();
        }
        if (arrivedOfFirst == chunk.length()) {
            arrivedOfFirst = 0;
            if (fetching.remove().done(null)) {
                chunk.finishPull(null);
            }
        }
    }

    void close() {
        while (!fetching.isEmpty()) {
            fetching.remove().done("the pipe is closed");
        }
    }

    /** One body that the peer offers. */
    final class Incoming implements PullSource {
        private final long id;

        Incoming(long id) {
            this.id = id;
        }

        @Override
        public long preferredChunk() {
            return 256 * 1024;
        }

        @Override
        public int depth() {
            return 4;
        }

        void fetch(PullChunk chunk) {
            fetching.add(chunk);
            new Message(Message.FETCH, id, chunk.offset(), chunk.length(), ByteBuffer.allocate(0)).sendThrough(host);
        }
    }
}
