package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.Request.Guard;
import io.tidegate.fabric.protocol.Request.Span;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One link's offers, each exposed from its REQUEST until its RESPONSE. It belongs to the loop. */
final class Sender {
    private final LinkHost host;
    private final Lane lane;
    private final RequestTable<Open> table = new RequestTable<>();
    private final IdentityHashMap<Offer, Long> cancellable = new IdentityHashMap<>();
    private final long guardValue = ThreadLocalRandom.current().nextLong() | 1;
    private final Slab guard = new Slab(ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN));

    private record Open(Offer offer, List<Exposure> exposures) {
        void release() {
            exposures.forEach(Exposure::release);
            exposures.clear();
        }
    }

    Sender(LinkHost host, Lane lane) {
        this.host = host;
        this.lane = lane;
        guard.buffer().putLong(0, guardValue);
    }

    void offer(Offer offer) {
        Open open = new Open(offer, new ArrayList<>());
        long id = table.add(open);
        cancellable.put(offer, id);
        long length = offer.body().length();
        Request request;
        try {
            request = new Request(id, length, exposeGuard(open), exposeBody(open), offer.head(), null);
        } catch (IOException e) {
            open.release();
            request = new Request(id, length, Guard.NONE, List.of(), offer.head(), Reasons.of(e));
        }
        host.send(Request.TYPE, Frames.CRITICAL, request.encode());
    }

    void cancel(Offer offer) {
        Long id = cancellable.remove(offer);
        if (id != null) {
            host.send(Cancel.TYPE, Frames.CRITICAL, new Cancel(id).encode());
        }
    }

    void accept(Response response) throws IOException {
        Open open = table.remove(response.id());
        if (open == null) {
            throw new IOException("a RESPONSE to request " + Long.toHexString(response.id()) + ", which is not open");
        }
        cancellable.remove(open.offer());
        open.release();
        open.offer().finish(response.failure());
    }

    void close() {
        guard.buffer().putLong(0, 0);
        table.removeAll().forEach(Open::release);
        cancellable.clear();
        guard.retire();
    }

    private Guard exposeGuard(Open open) throws IOException {
        if (lane.readsProveLife()) {
            return Guard.NONE;
        }
        Span span = expose(open, new Segment(guard, 0, Long.BYTES));
        return new Guard(span.address(), span.key(), guardValue);
    }

    private List<Span> exposeBody(Open open) throws IOException {
        List<Span> spans = new ArrayList<>();
        for (Segment segment : open.offer().body().segments()) {
            spans.add(expose(open, segment));
        }
        return spans;
    }

    private Span expose(Open open, Segment segment) throws IOException {
        Exposure exposure = lane.register(segment);
        open.exposures().add(exposure);
        return new Span(exposure.address(), exposure.key(), segment.length());
    }
}
