package io.tidegate.socket;

import io.tidegate.spi.Chunk;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receiver's side of the protocol: large events from their ANNOUNCE to their RESPONSE. The loop owns it. */
final class Pulls {
    /** Enough grants in flight to hide the round trip of each, even for bodies just over the piggyback limit. */
    private static final int DEPTH = 16;

    private final LinkHost host;
    private final Runnable onChunkDone;

    /** Mirrors the sender's table. */
    private final List<@Nullable Incoming> table = new ArrayList<>();

    Pulls(LinkHost host, Runnable onChunkDone) {
        this.host = host;
        this.onChunkDone = onChunkDone;
    }

    void onAnnounce(long id, long length, ByteBuffer head, int from, int to) throws ProtocolException {
        long index = BulkFrames.indexOf(id);
        // The table grows by one entry at a time, so an id cannot make it large.
        if (index == table.size()) {
            table.add(null);
        }
        if (index >= table.size() || table.get((int) index) != null) {
            throw BulkFrames.violation("the event id " + Long.toHexString(id) + ", which is in use or out of turn");
        }
        if (length <= 0) {
            throw BulkFrames.violation("an announcement of a body of " + length + " bytes");
        }
        Incoming incoming = new Incoming(id, length);
        incoming.pull = host.announce(head, from, to, length, incoming);
        if (incoming.pull != null) {
            table.set((int) index, incoming);
        }
    }

    /** Checks that a DATA frame holds the next bytes that were granted, and returns the pull that takes them. */
    Incoming onData(long id, long offset, int bytes) throws ProtocolException {
        Incoming incoming = find(id);
        if (incoming == null) {
            throw BulkFrames.violation("data of the event " + Long.toHexString(id) + ", which is not being pulled");
        }
        if (offset != incoming.received || bytes > incoming.granted - offset) {
            throw BulkFrames.violation(bytes + " bytes of data at " + offset + ", where those from " + incoming.received
                    + " to " + incoming.granted + " were granted");
        }
        return incoming;
    }

    void onCancel(long id) {
        // An unknown id is no fault: the CANCEL may have crossed the RESPONSE.
        Incoming incoming = find(id);
        if (incoming != null) {
            incoming.pull().stop();
            incoming.finish(Objects.requireNonNullElse(incoming.abortReason, "the sender withdrew the event"));
        }
    }

    void close() {
        table.stream().filter(Objects::nonNull).forEach(Incoming::end);
        table.clear();
    }

    private @Nullable Incoming find(long id) {
        long index = BulkFrames.indexOf(id);
        Incoming incoming = index < table.size() ? table.get((int) index) : null;
        return incoming != null && incoming.id == id ? incoming : null;
    }

    /** One announced event. */
    final class Incoming implements PullSource {
        private final long id;
        private final long length;
        private final Deque<Chunk> chunks = new ArrayDeque<>(2);
        private @Nullable Pull pull;
        private @Nullable String abortReason;
        private long granted;
        private long received;
        private boolean ended;

        private Incoming(long id, long length) {
            this.id = id;
            this.length = length;
        }

        @Override
        public long preferredChunk() {
            return Long.MAX_VALUE;
        }

        @Override
        public int depth() {
            return DEPTH;
        }

        @Override
        public void abort(String reason) {
            if (ended) {
                return;
            }
            abortReason = reason;
            if (chunks.isEmpty()) {
                finish(reason);
            } else {
                // Granted bytes are on their way. The sender's CANCEL will mark the last of them.
                BulkFrames.sendRefuse(host, id);
            }
        }

        void grant(Chunk chunk) {
            if (ended) {
                chunk.done();
                return;
            }
            chunks.addLast(chunk);
            granted += chunk.length();
            BulkFrames.sendGrant(host, id, chunk.offset(), chunk.length());
        }

        /** {@return where the next bytes go: at most {@code most}, which {@link Pulls#onData} has allowed} */
        Segment nextRun(int most) {
            return chunks.getFirst().target().run(received, most);
        }

        /** So many bytes of {@link #nextRun} are filled. The last of the body delivers the event. */
        void landed(int bytes) {
            received += bytes;
            while (!chunks.isEmpty()
                    && chunks.getFirst().offset() + chunks.getFirst().length() <= received) {
                finishChunk();
            }
            if (received == length || (abortReason != null && chunks.isEmpty())) {
                finish(abortReason);
            }
        }

        /** The RESPONSE goes first, because finishing the pull may run a handler. */
        private void finish(@Nullable String failure) {
            end();
            table.set((int) BulkFrames.indexOf(id), null);
            BulkFrames.sendResponse(host, id, failure);
            pull().finish(failure);
        }

        private void end() {
            ended = true;
            while (!chunks.isEmpty()) {
                finishChunk();
            }
        }

        private void finishChunk() {
            chunks.removeFirst().done();
            onChunkDone.run();
        }

        private Pull pull() {
            return Objects.requireNonNull(pull);
        }
    }
}
