package io.tidegate.tests.plugin;

import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One manager's links, and its dealings with the pull scheduler. The loop owns the links. */
final class PipeCarrier implements Carrier {
    private static final int DEFAULT_PIGGYBACK_LIMIT = 16 * 1024;
    private static final int MAX_PIGGYBACK_LIMIT = 256 * 1024;

    private final CarrierHost host;
    private final List<PipeLink> links = new CopyOnWriteArrayList<>();

    PipeCarrier(CarrierHost host) {
        this.host = host;
    }

    @Override
    public LinkSetup prepare(String provider, Terms terms) throws UnavailableException {
        int limit = terms.piggybackLimit().orElse(DEFAULT_PIGGYBACK_LIMIT);
        if (limit > MAX_PIGGYBACK_LIMIT) {
            throw new UnavailableException("piggyback-limit=" + limit + " is too high; set at most 256KiB");
        }
        return new PipeSetup(terms.dialler(), (socket, linkHost) -> {
            var link = new PipeLink(socket, linkHost, limit, links::remove);
            links.add(link);
            return link;
        });
    }

    @Override
    public boolean poll() {
        boolean busy = false;
        for (PipeLink link : links) {
            busy |= link.poll();
        }
        // Asking at every turn is simplest. A fast transport asks only when the answer may have changed.
        for (PullChunk chunk; (chunk = host.nextChunk()) != null; busy = true) {
            ((PipeFetches.Incoming) chunk.source()).fetch(chunk);
        }
        return busy;
    }

    /** Peers always ring the doorbell, so there is nothing to arrange: only the next window needs a timer. */
    @Override
    public long prepareToSleep() {
        for (PipeLink link : links) {
            if (link.moveBytes()) {
                return 0;
            }
        }
        return host.nanosUntilNextChunk();
    }

    @Override
    public void pullsChanged() {
        host.wakeLoop();
    }
}
