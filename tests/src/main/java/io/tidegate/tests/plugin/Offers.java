package io.tidegate.tests.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Offer;
import io.tidegate.spi.Segment;
import java.util.HashMap;
import java.util.Map;

/** The sender's side of one link's large events: it announces each, and sends only what is asked for. The loop owns it. */
final class Offers {
    private final LinkHost host;
    private final Map<Long, Outgoing> open = new HashMap<>();
    private long lastId;

    Offers(LinkHost host) {
        this.host = host;
    }

    void announce(Offer offer) {
        open.put(++lastId, new Outgoing(offer));
        new Message(Message.OFFER, lastId, offer.body().length(), offer.head()).sendThrough(host);
    }

    void cancel(Offer offer) {
        open.forEach((id, outgoing) -> {
            if (outgoing.offer.equals(offer)) {
                new Message(Message.CANCEL, id, 0).sendThrough(host);
            }
        });
    }

    void onFetch(Message fetch) {
        Outgoing outgoing = find(fetch);
        long left = outgoing.offer.body().length() - outgoing.sent;
        Message.expect(fetch.count() > 0 && fetch.count() <= left, "a fetch beyond the end of a body");
        long end = outgoing.sent + fetch.count();
        while (outgoing.sent < end) {
            Segment run = outgoing.offer.body().run(outgoing.sent, Math.min(end - outgoing.sent, Message.MAX_BYTES));
            new Message(Message.DATA, fetch.id(), 0, run.view()).sendThrough(host);
            outgoing.sent += run.length();
        }
    }

    void onDone(Message done) {
        Offer offer = find(done).offer;
        open.remove(done.id());
        offer.finish(done.bytes().hasRemaining() ? UTF_8.decode(done.bytes()).toString() : null);
    }

    private Outgoing find(Message message) {
        Outgoing outgoing = open.get(message.id());
        if (outgoing == null) {
            throw new Message.Malformed("the peer named offer " + message.id() + ", which is not open");
        }
        return outgoing;
    }

    private static final class Outgoing {
        final Offer offer;
        long sent;

        Outgoing(Offer offer) {
            this.offer = offer;
        }
    }
}
