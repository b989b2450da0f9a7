package io.tidegate.datagram;

import io.tidegate.datagram.protocol.Session;
import io.tidegate.spi.Body;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The bodies that a link's peer may pull, and the ranges of them that it has granted. The link's lock guards it. */
final class ServedRanges {
    private static final int LONGEST_DATA = Frames.CONTROL_LIMIT - OwnFrames.DATA_PREFIX;

    private final Map<Long, Export> exports = new HashMap<>();
    /** Those with ranges, which take turns. */
    private final ArrayDeque<Export> waiting = new ArrayDeque<>();

    private final ByteBuffer prefix = OwnFrames.allocate(OwnFrames.DATA_PREFIX);
    private final ByteBuffer padding = OwnFrames.allocate(Long.BYTES);

    private record Range(long offset, long length) {}

    private static final class Export {
        final long id;
        final Body body;
        final ArrayDeque<Range> ranges = new ArrayDeque<>(2);
        boolean stopped;

        Export(long id, Body body) {
            this.id = id;
            this.body = body;
        }
    }

    void export(long id, Body body) {
        exports.put(id, new Export(id, body));
    }

    void stop(long id) {
        Export export = Objects.requireNonNull(exports.get(id));
        export.stopped = true;
        waiting.remove(export);
    }

    void release(long id) {
        waiting.remove(exports.remove(id));
    }

    void grant(long id, long offset, long length) throws ProtocolException {
        Export export = exports.get(id);
        if (export == null
                || offset < 0
                || length <= 0
                || length > export.body.length() - offset
                || export.ranges.size() > PulledRanges.DEPTH) {
            throw OwnFrames.violation("a grant of " + length + " bytes at " + offset + " of offer " + id
                    + ", which is not open for that");
        } else if (!export.stopped) {
            export.ranges.add(new Range(offset, length));
            if (export.ranges.size() == 1) {
                waiting.add(export);
            }
        }
    }

    /** Writes the next DATA frame, and returns whether there was one. */
    boolean writeNext(Session session) {
        Export export = waiting.peek();
        if (export == null) {
            return false;
        }
        Range range = export.ranges.remove();
        Segment run = export.body.run(range.offset, Math.min(range.length, LONGEST_DATA));
        prefix.clear()
                .putLong(Frames.header(OwnFrames.DATA_PREFIX + run.length(), OwnFrames.DATA, Frames.CRITICAL, 0))
                .putLong(export.id)
                .putLong(range.offset);
        session.write(prefix, 0, OwnFrames.DATA_PREFIX);
        session.write(run.slab().buffer(), run.offset(), run.length());
        session.write(padding, 0, Frames.padded(run.length()) - run.length());
        if (run.length() < range.length) {
            export.ranges.addFirst(new Range(range.offset + run.length(), range.length - run.length()));
        } else if (!waiting.remove().ranges.isEmpty()) {
            waiting.add(export);
        }
        return true;
    }
}
