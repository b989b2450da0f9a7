package io.tidegate.tests.plugin;

import io.tidegate.spi.Body;
import io.tidegate.spi.ExportedBody;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.Segment;
import java.util.HashMap;
import java.util.Map;

/** The sender's side of one link's large events: it sends the ranges that are asked for. The loop owns it. */
final class PipeExports {
    private final LinkHost host;
    private final Map<Long, Body> open = new HashMap<>();

    PipeExports(LinkHost host) {
        this.host = host;
    }

    ExportedBody export(long id, Body body) {
        assert host.inLoop();
        open.put(id, body);
        return () -> open.remove(id);
    }

    void onFetch(Message fetch) {
        Body body = open.get(fetch.id());
        if (body == null) {
            throw new Message.Malformed("the peer named offer " + fetch.id() + ", which is not open");
        }
        Message.expect(
                fetch.offset() >= 0 && fetch.count() > 0 && fetch.count() <= body.length() - fetch.offset(),
                "a fetch beyond the end of a body");
        for (long sent = 0; sent < fetch.count(); ) {
            Segment run = body.run(fetch.offset() + sent, Math.min(fetch.count() - sent, Message.MAX_BYTES));
            new Message(Message.DATA, fetch.id(), 0, 0, run.view()).sendThrough(host);
            sent += run.length();
        }
    }
}
