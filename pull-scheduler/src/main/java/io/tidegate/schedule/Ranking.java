package io.tidegate.schedule;

import java.util.Comparator;

/** The order of peers, which all lanes share so that their peers can be compared. Guarded by the scheduler's caller. */
final class Ranking {
    static final Comparator<PeerQueue<?>> FIRST =
            Comparator.<PeerQueue<?>>comparingDouble(peer -> peer.rank).thenComparingLong(peer -> peer.ticket);

    Order order = Order.FAIR;
    private double lastServed;
    private long tickets;

    long nextTicket() {
        return tickets++;
    }

    /** Ranks a peer that is about to be queued. */
    void rank(PeerQueue<?> peer) {
        // Time away earns no credit, or a newcomer would shut the others out until it had caught up.
        peer.served = Math.max(peer.served, lastServed);
        peer.rank = order == Order.FAIR ? peer.served : (double) peer.oldest().serial;
    }

    void charge(PeerQueue<?> peer, long bytes) {
        lastServed = peer.served;
        peer.served += (double) bytes;
        peer.ticket = tickets++;
    }
}
