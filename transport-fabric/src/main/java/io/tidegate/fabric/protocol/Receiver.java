package io.tidegate.fabric.protocol;

import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** One link's pulls, each from its REQUEST until its RESPONSE. It belongs to the loop. */
final class Receiver {
    private final LinkHost host;
    private final Lane lane;
    private final PullThread pulls;
    private final Reader reader;
    private final Map<Long, Inbound> open = new HashMap<>();

    Receiver(LinkHost host, Lane lane, PullThread pulls, Reader reader) {
        this.host = host;
        this.lane = lane;
        this.pulls = pulls;
        this.reader = reader;
    }

    void accept(Request request) throws IOException {
        if (open.containsKey(request.id())) {
            throw new IOException("a second REQUEST with the id " + Long.toHexString(request.id()));
        }
        pulls.start();
        Inbound inbound = new Inbound(request, this, reader, lane.chunkSize(), lane.depth());
        if (inbound.announce(host, request.head())) {
            open.put(request.id(), inbound);
        }
    }

    void accept(Cancel cancel) {
        // A CANCEL may cross its RESPONSE.
        Inbound inbound = open.get(cancel.id());
        if (inbound != null) {
            abort(inbound, "the sender withdrew the event");
        }
    }

    void abort(Inbound inbound, String reason) {
        inbound.fail(reason);
        pulls.execute(() -> reader.settle(inbound));
    }

    /** Delivers a pull that the pull thread is done with, and answers the sender. */
    void finish(Inbound inbound) {
        if (!open.containsKey(inbound.id)) {
            return;
        }
        // A CANCEL that was sent before the last chunk was read may still be waiting in the lane.
        lane.drain();
        open.remove(inbound.id);
        String failure = inbound.failure();
        if (Read.SENDER_GONE.equals(failure)) {
            // The lifeline may be slower to tell. Were this one failed event, later ones would overtake its resending.
            host.fail(Read.SENDER_GONE);
        }
        // The answer goes first, so that it never waits for an inline handler.
        host.send(Response.TYPE, Frames.CRITICAL, new Response(inbound.id, failure).encode());
        inbound.finish(failure);
    }

    void close() {
        open.clear();
        reader.close();
    }
}
