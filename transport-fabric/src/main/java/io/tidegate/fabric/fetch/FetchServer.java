package io.tidegate.fabric.fetch;

import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** The segments that one peer may fetch, and the answers to its fetches. It belongs to the loop. */
public final class FetchServer {
    private static final int DATA_BYTES = Frames.CONTROL_LIMIT - Frames.HEADER;

    private final LaneHost host;
    private final Map<Long, Exposed> open = new HashMap<>();
    private int count;

    private final class Exposed implements Exposure {
        final Segment segment;
        final long address;
        final long key;
        long served;
        long written;

        Exposed(Segment segment, long address, long key) {
            this.segment = segment;
            this.address = address;
            this.key = key;
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public long key() {
            return key;
        }

        @Override
        public void release() {
            open.remove(key);
        }
    }

    /** Makes one that answers through this host. */
    public FetchServer(LaneHost host) {
        this.host = host;
    }

    /**
     * Lets the peer fetch a segment.
     *
     * @param address what the peer is to call its first byte
     * @param keyPrefix the high half of its key, which is the lane's to choose; the low half numbers the exposure
     */
    public Exposure expose(Segment segment, long address, int keyPrefix) {
        assert host.inLoop();
        long key;
        do {
            key = (long) keyPrefix << Integer.SIZE | Integer.toUnsignedLong(++count);
        } while (open.containsKey(key));
        var exposed = new Exposed(segment, address, key);
        open.put(key, exposed);
        return exposed;
    }

    /** Answers the payload of a FETCH frame. */
    public void serve(ByteBuffer payload) throws IOException {
        assert host.inLoop();
        Fetch fetch = Fetch.decode(payload, Fetch.MOST);
        Exposed exposed = find(fetch);
        exposed.served += fetch.length();
        ByteBuffer bytes = cut(exposed, fetch, exposed.served).view();
        for (int sent = 0; sent < fetch.length(); sent += DATA_BYTES) {
            host.send(Fetch.DATA_TYPE, bytes.slice(sent, Math.min(DATA_BYTES, fetch.length() - sent)));
        }
    }

    /** Checks the payload of a WRITE frame, and returns the write that it asks for. */
    public GrantedWrite write(ByteBuffer payload) throws IOException {
        assert host.inLoop();
        WriteGrant grant = WriteGrant.decode(payload);
        Exposed exposed = find(grant.source());
        exposed.written += grant.source().length();
        return new GrantedWrite(host, grant, cut(exposed, grant.source(), exposed.written));
    }

    private Exposed find(Fetch fetch) throws IOException {
        Exposed exposed = open.get(fetch.key());
        if (exposed == null) {
            throw new IOException("a FETCH with a key that is not open");
        }
        return exposed;
    }

    /** A segment is asked for twice at most, as after a rail has failed. That bounds what a peer that does not read can make this end queue. */
    private static Segment cut(Exposed exposed, Fetch fetch, long askedSoFar) throws IOException {
        Segment whole = exposed.segment;
        long offset = fetch.address() - exposed.address;
        if (offset < 0 || offset > whole.length() - fetch.length() || askedSoFar > 2L * whole.length()) {
            throw new IOException("a FETCH of " + fetch.length() + " bytes at " + offset + " in a segment of "
                    + whole.length() + ", of which it has now asked for " + askedSoFar);
        }
        return new Segment(whole.slab(), whole.offset() + (int) offset, fetch.length());
    }
}
