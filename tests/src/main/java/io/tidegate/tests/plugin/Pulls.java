package io.tidegate.tests.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidegate.spi.Chunk;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Pull;
import io.tidegate.spi.PullSource;
import io.tidegate.spi.Segment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's side of one link's large events. It asks for nothing but the chunks that the core hands out, which is
 * all that a transport must do to obey a schedule. The loop owns it.
 */
final class Pulls {
    private final LinkHost host;
    private final Map<Long, Incoming> open = new HashMap<>();
    /** The chunks asked for. The sender answers in the same order, so data always belongs to the first. */
    private final Queue<Chunk> fetching = new ArrayDeque<>();

    private long arrivedOfFirst;

    Pulls(LinkHost host) {
        this.host = host;
    }

    void onOffer(Message offer) {
        Message.expect(offer.count() > 0 && !open.containsKey(offer.id()), "an empty or repeated offer");
        var incoming = new Incoming(offer.id(), offer.count());
        incoming.pull = host.announce(offer.bytes(), 0, offer.bytes().limit(), offer.count(), incoming);
        if (incoming.pull != null) {
            open.put(offer.id(), incoming);
        }
    }

    void onData(Message data) {
        Message.expect(!fetching.isEmpty(), "data that was not asked for");
        Chunk chunk = fetching.element();
        var incoming = (Incoming) chunk.source();
        ByteBuffer bytes = data.bytes();
        Message.expect(
                data.id() == incoming.id && bytes.limit() <= chunk.length() - arrivedOfFirst,
                "data that was not asked for");
        for (int copied = 0; copied < bytes.limit(); ) {
            Segment run = chunk.target().run(chunk.offset() + arrivedOfFirst, bytes.limit() - copied);
            run.view().put(0, bytes, copied, run.length());
            copied += run.length();
            arrivedOfFirst += run.length();
        }
        if (arrivedOfFirst == chunk.length()) {
            arrivedOfFirst = 0;
            incoming.inFlight--;
            incoming.missing -= chunk.length();
            fetching.remove().done();
            incoming.finishIfOver();
        }
    }

    void onCancel(Message cancel) {
        // A cancel may cross the DONE of its pull.
        Incoming incoming = open.get(cancel.id());
        if (incoming != null) {
            requireNonNull(incoming.pull).stop();
            incoming.abort("the sender withdrew the event");
        }
    }

    void close() {
        while (!fetching.isEmpty()) {
            fetching.remove().done();
        }
    }

    /** One announced event. */
    final class Incoming implements PullSource {
        private final long id;
        private long missing;
        private int inFlight;
        private @Nullable Pull pull;
        private @Nullable String failure;

        Incoming(long id, long length) {
            this.id = id;
            missing = length;
        }

        @Override
        public long preferredChunk() {
            return 256 * 1024;
        }

        @Override
        public int depth() {
            return 4;
        }

        void fetch(Chunk chunk) {
            inFlight++;
            fetching.add(chunk);
            new Message(Message.FETCH, id, chunk.length()).sendThrough(host);
        }

        @Override
        public void abort(String reason) {
            failure = reason;
            finishIfOver();
        }

        private void finishIfOver() {
            if (inFlight == 0 && (missing == 0 || failure != null)) {
                open.remove(id);
                new Message(Message.DONE, id, 0, UTF_8.encode(failure == null ? "" : failure)).sendThrough(host);
                requireNonNull(pull).finish(failure);
            }
        }
    }
}
