package io.tidegate.fabric.fetch;

import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.Read;
import io.tidegate.spi.Segment;
import org.jspecify.annotations.Nullable;

/** A write that the peer has granted: {@link #target} is this end's memory, and the address and the key are the peer's. Thread-safe. */
public final class GrantedWrite implements Read {
    private final LaneHost host;
    private final WriteGrant grant;
    private final Segment source;

    GrantedWrite(LaneHost host, WriteGrant grant, Segment source) {
        this.host = host;
        this.grant = grant;
        this.source = source;
    }

    @Override
    public long address() {
        return grant.targetAddress();
    }

    @Override
    public long key() {
        return grant.targetKey();
    }

    @Override
    public Segment target() {
        return source;
    }

    /** A write that has failed may yet land, so it gets no answer: its lane ends. */
    @Override
    public void complete(@Nullable String failure) {
        if (failure == null) {
            host.send(WriteGrant.WRITTEN_TYPE, new WriteGrant.Written(grant.serial(), true).encode());
        }
    }

    /** In place of {@link #complete}: no write is under way or follows. */
    public void decline() {
        host.send(WriteGrant.WRITTEN_TYPE, new WriteGrant.Written(grant.serial(), false).encode());
    }
}
