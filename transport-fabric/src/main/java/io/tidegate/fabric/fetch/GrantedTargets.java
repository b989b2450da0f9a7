package io.tidegate.fabric.fetch;

import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads by having the sender write. Each target is open to that only from its grant until the answer. The pull thread begins a read and the
 * loop ends it, under this object's lock.
 */
public final class GrantedTargets {
    private final LaneHost host;
    private final Fetcher fetcher;
    private final Function<Segment, Optional<Exposure>> opener;
    private final Map<Long, Granted> open = new HashMap<>();
    private long lastSerial;
    private boolean closed;

    private record Granted(Read read, Exposure target) {}

    /**
     * Makes one that grants through this host.
     *
     * @param opener lets the peer write exactly these bytes, if it can; otherwise they are fetched
     */
    public GrantedTargets(LaneHost host, Fetcher fetcher, Function<Segment, Optional<Exposure>> opener) {
        this.host = host;
        this.fetcher = fetcher;
        this.opener = opener;
    }

    /** Begins a read, which is completed once the sender has said that its bytes are there. */
    public synchronized void grant(Read read) {
        Exposure target = closed ? null : opener.apply(read.target()).orElse(null);
        if (target == null) {
            fetcher.fetch(read);
            return;
        }
        open.put(++lastSerial, new Granted(read, target));
        var source = new Fetch(read.address(), read.key(), read.target().length());
        host.send(WriteGrant.TYPE, new WriteGrant(lastSerial, source, target.address(), target.key()).encode());
    }

    /** Takes the payload of a WRITTEN frame. */
    public synchronized void accept(ByteBuffer payload) throws IOException {
        WriteGrant.Written answer = WriteGrant.Written.decode(payload);
        Granted granted = open.remove(answer.serial());
        if (granted == null) {
            throw new IOException("a WRITTEN for a write that was not granted");
        }
        granted.target.release();
        if (answer.there()) {
            granted.read.complete(null);
        } else {
            fetcher.fetch(granted.read);
        }
    }

    /** Drops the unfinished reads, whose writes may yet land. */
    public synchronized void close() {
        closed = true;
        open.values().forEach(granted -> granted.target.abandon());
        open.clear();
    }
}
