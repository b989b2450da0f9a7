package io.tidegate.fabric.protocol;

import io.tidegate.fabric.protocol.Request.Span;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.spi.Frames;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** One link's offers, each exposed from its REQUEST until its RESPONSE. It belongs to the loop. */
final class Sender {
    private final LinkHost host;
    private final Lane lane;
    private final RequestTable<Open> table = new RequestTable<>();
    private final IdentityHashMap<Offer, Long> cancellable = new IdentityHashMap<>();

    private record Open(Offer offer, List<Exposure> exposures) {}

    Sender(LinkHost host, Lane lane) {
        this.host = host;
        this.lane = lane;
    }

    void offer(Offer offer) throws IOException {
        Open open = new Open(offer, new ArrayList<>());
        long id = table.add(open);
        cancellable.put(offer, id);
        List<Span> spans = new ArrayList<>();
        for (Segment segment : offer.body().segments()) {
            Exposure exposure = lane.register(segment);
            open.exposures().add(exposure);
            spans.add(new Span(exposure.address(), exposure.key(), segment.length()));
        }
        var request = new Request(id, offer.body().length(), lane.guard(), spans, offer.head());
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
        open.exposures().forEach(Exposure::release);
        open.offer().finish(response.failure());
    }

    void close() {
        table.removeAll().forEach(open -> open.exposures().forEach(Exposure::abandon));
        cancellable.clear();
    }
}
