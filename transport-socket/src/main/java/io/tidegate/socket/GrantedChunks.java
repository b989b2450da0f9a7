package io.tidegate.socket;

import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The receiver's side of one link: the chunks that it has granted, until DATA has filled them. The loop owns it. */
final class GrantedChunks {
    /** Enough grants in flight to hide the round trip of each, even for bodies just over the piggyback limit. */
    static final int DEPTH = 16;

    private final LinkHost host;
    private final Runnable onChunkDone;

    /** The bodies that have chunks granted. */
    private final Map<Long, Incoming> expected = new HashMap<>();

    GrantedChunks(LinkHost host, Runnable onChunkDone) {
        this.host = host;
        this.onChunkDone = onChunkDone;
    }

    /** Checks that a DATA frame holds the next bytes that were granted, and returns the body that takes them. */
    Incoming onData(long id, long offset, int bytes) throws ProtocolException {
        Incoming incoming = expected.get(id);
        if (incoming == null) {
            throw RangeFrames.violation("data of the event " + id + ", which is not being pulled");
        }
        PullChunk chunk = incoming.chunks.getFirst();
        long from = chunk.offset() + incoming.filled;
        if (offset != from || bytes > chunk.length() - incoming.filled) {
            throw RangeFrames.violation(bytes + " bytes of data at " + offset + ", where those from " + from + " to "
                    + (chunk.offset() + chunk.length()) + " were granted");
        }
        return incoming;
    }

    void close() {
        expected.values().forEach(incoming -> incoming.chunks.forEach(chunk -> chunk.done("the connection ended")));
        expected.clear();
        onChunkDone.run();
    }

    /** One body that the peer offers. */
    final class Incoming implements PullSource {
        private final long id;
        private final Deque<PullChunk> chunks = new ArrayDeque<>(2);

        /** The bytes of the first chunk that have arrived. */
        private long filled;

        Incoming(long id) {
            this.id = id;
        }

        @Override
        public long preferredChunk() {
            return Long.MAX_VALUE;
        }

        @Override
        public boolean mayLandLate() {
            return false;
        }

        @Override
        public int depth() {
            return DEPTH;
        }

        @Override
        public void sendingStopped() {
            assert host.inLoop();
            while (!chunks.isEmpty()) {
                endChunk("the sender stopped sending");
            }
        }

        void grant(PullChunk chunk) {
            assert host.inLoop();
            expected.put(id, this);
            chunks.addLast(chunk);
            RangeFrames.sendGrant(host, id, chunk.offset(), chunk.length());
        }

        /** {@return where the next bytes go: at most {@code most}, which {@link GrantedChunks#onData} has allowed} */
        Segment nextRun(int most) {
            return chunks.getFirst().target(filled, most);
        }

        /** So many bytes of {@link #nextRun} are filled. The last of the body delivers the event. */
        void landed(int bytes) {
            filled += bytes;
            if (filled == chunks.getFirst().length()) {
                endChunk(null);
            }
        }

        private void endChunk(@Nullable String failure) {
            PullChunk chunk = chunks.removeFirst();
            filled = 0;
            if (chunks.isEmpty()) {
                expected.remove(id);
            }
            onChunkDone.run();
            if (chunk.done(failure)) {
                chunk.finishPull(null);
            }
        }
    }
}
