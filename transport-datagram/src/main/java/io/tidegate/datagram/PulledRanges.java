package io.tidegate.datagram;

import io.tidegate.spi.Carrier;
import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The chunks that a link has granted, until DATA frames have filled them. The loop owns it. */
final class PulledRanges {
    static final int DEPTH = 16;

    /** Bodies take turns by the chunk. */
    private static final long CHUNK = 1 << 20;

    private final LinkHost host;
    private final Carrier carrier;
    private final Map<Long, Source> granted = new HashMap<>();

    PulledRanges(LinkHost host, Carrier carrier) {
        this.host = host;
        this.carrier = carrier;
    }

    void fill(long id, long offset, ByteBuffer data) throws ProtocolException {
        Source source = granted.get(id);
        PullChunk chunk = source == null ? null : source.chunks.element();
        if (source == null
                || chunk == null
                || offset != chunk.offset() + source.filled
                || data.remaining() > chunk.length() - source.filled) {
            throw OwnFrames.violation(
                    data.remaining() + " bytes at " + offset + " of offer " + id + ", which were not granted");
        }
        while (data.hasRemaining()) {
            Segment target = chunk.target(source.filled, data.remaining());
            target.slab().buffer().put(target.offset(), data, data.position(), target.length());
            data.position(data.position() + target.length());
            source.filled += target.length();
        }
        if (source.filled == chunk.length()) {
            source.endChunk(null);
        }
    }

    void close() {
        granted.values().stream()
                .flatMap(source -> source.chunks.stream())
                .forEach(chunk -> chunk.done("the connection ended"));
        granted.clear();
        carrier.pullsChanged();
    }

    /** One body that the peer offers. */
    final class Source implements PullSource {
        private final long id;
        private final ArrayDeque<PullChunk> chunks = new ArrayDeque<>(2);
        private long filled;

        Source(long id) {
            this.id = id;
        }

        @Override
        public long preferredChunk() {
            return CHUNK;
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
            while (!chunks.isEmpty()) {
                endChunk("the sender stopped sending");
            }
        }

        void grant(PullChunk chunk) {
            granted.put(id, this);
            chunks.add(chunk);
            host.send(OwnFrames.GRANT, Frames.CRITICAL, OwnFrames.numbers(id, chunk.offset(), chunk.length()));
        }

        private void endChunk(@Nullable String failure) {
            PullChunk chunk = chunks.remove();
            filled = 0;
            granted.computeIfPresent(id, (unused, source) -> chunks.isEmpty() ? null : source);
            boolean last = chunk.done(failure);
            carrier.pullsChanged();
            if (last) {
                chunk.finishPull(null);
            }
        }
    }
}
