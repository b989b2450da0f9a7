package io.tidegate.schedule;

import java.util.LinkedHashSet;
import java.util.Set;

/** One sender's transfers on one lane, and what is known of its speed. Guarded by the scheduler's caller. */
final class Peer<T> {
    final Lane<T> lane;
    final RateMeter meter = new RateMeter(WindowFit.SMALLEST_CHUNK);

    /** The transfers with bytes not yet admitted, oldest first. */
    final Set<Transfer<T>> waiting = new LinkedHashSet<>();

    int chunksInFlight;
    long bytesInFlight;

    /** With {@link #ticket}, the peer's place in its lane's queue. Neither may change while it is queued. */
    double served;

    long ticket;
    boolean queued;

    Peer(Lane<T> lane, long ticket) {
        this.lane = lane;
        this.ticket = ticket;
    }

    Transfer<T> oldest() {
        return waiting.iterator().next();
    }

    boolean wantsChunk() {
        return !waiting.isEmpty() && chunksInFlight < oldest().depth;
    }
}
