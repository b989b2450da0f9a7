package io.tidegate.schedule;

/**
 * Sizes chunks so that they end before their window shuts.
 *
 * <p>All peers together may have in flight what the link carries in half the time left, and one peer what it delivers
 * in a quarter. So a link can halve its speed without an overrun, and a peer that stalls leaves room for the others.
 * What a flowing link holds on its way comes on top, so that a long one stays full until a round trip before the end. Chunks shrink as the end nears, down to the smallest, and those go one by one for as long as they fit.
 */
final class WindowFit {
    static final long SMALLEST_CHUNK = 4096;

    /** However long the window, plan no further ahead than this, so that a new schedule soon takes hold. */
    private static final long HORIZON_NANOS = 4_000_000_000L;

    /** Beyond this many, peers wait their turn rather than cut the link's room into ever smaller chunks. */
    private static final int MOST_SHARES = 8;

    /** About how long a hold should take to take effect. */
    private static final long HOLD_NANOS = 2_000_000;

    private WindowFit() {}

    /** Returns how much of {@code wanted} the peer itself can deliver in good time, which may be 0. */
    static long forPeer(PeerQueue<?> peer, int depth, long wanted, long nanosLeft) {
        long budget = peerBudget(peer, nanosLeft);
        // Two chunks in flight hide the round trip between them.

        long share = budget / Math.min(depth, 2);
        long room = Math.max(budget, twoShortChunks(peer, depth, nanosLeft)) - peer.meter.queued(peer.bytesInFlight);
        if (depth > 2 && nanosLeft < 32 * peer.meter.roundTrip()) {
            // On a long link, short chunks keep the estimate fresh, but the peer's depth of them must fill it.
            share = 2 * peer.meter.bytesPerRoundTrip() / depth;
        }
        long length = cut(wanted, share, room);
        return length == 0 && peer.bytesInFlight == 0 ? lastChunk(peer, wanted, nanosLeft) : length;
    }

    /**
     * Returns how much of {@code wanted} the link has room for, which may be 0.
     *
     * @param rivals how many other lanes are waiting for room. They cannot see when it comes free, so some is left
     */
    static long forLink(SharedLinkLoad<?> link, PeerQueue<?> peer, long wanted, long nanosLeft, int rivals) {
        // The link is at least as fast as any one peer, even if slower peers gave its latest samples.
        long ahead = Math.min(nanosLeft, HORIZON_NANOS);
        long budget = Math.max(link.meter.bytesIn(ahead, 2), peer.meter.isKnown() ? peer.meter.bytesIn(ahead, 2) : 0);
        budget = Math.max(budget, twoShortChunks(peer, peer.depth(), nanosLeft));
        long room = Math.min(
                budget - link.meter.queued(link.bytesInFlight()),
                budget / (rivals + 1) - link.meter.queued(peer.lane.bytesOnLink));
        long length = cut(wanted, budget / Math.min(peer.lane.queued(), MOST_SHARES), room);
        return length == 0 && link.bytesInFlight() == 0 ? smallest(wanted) : length;
    }

    /**
     * Tells whether the link is idle with time for one more smallest chunk. A peer's rate was measured while it shared
     * the link, so alone it may well be fast enough; if not, only that one chunk is late.
     */
    static boolean isLinkSpare(SharedLinkLoad<?> link, long nanosLeft) {
        return link.bytesInFlight() == 0 && link.meter.nanosFor(SMALLEST_CHUNK) <= nanosLeft;
    }

    /** Returns the largest chunk for a peer that waits for its two chunks in flight whenever it holds. */
    static long forHolder(PeerQueue<?> peer) {
        // After only large chunks, the shortest sample is one of those. Chunks sized by it would never correct it.
        if (peer.probing) {
            return SMALLEST_CHUNK;
        }
        long roundTrip = peer.meter.roundTrip();
        return Math.max(SMALLEST_CHUNK, peer.meter.bytesIn(holdNanos(roundTrip) + roundTrip, 2));
    }

    static long holdNanos(long roundTrip) {
        return Math.max(HOLD_NANOS, 2 * roundTrip);
    }

    static long smallest(long wanted) {
        return Math.min(wanted, SMALLEST_CHUNK);
    }

    /** Returns the least queue with which a long link has no gaps, as far as it arrives in time. */
    private static long twoShortChunks(PeerQueue<?> peer, int depth, long nanosLeft) {
        return Math.min(2 * peer.meter.bytesPerRoundTrip() / Math.max(2, depth / 2), peer.meter.bytesIn(nanosLeft, 1));
    }

    private static long peerBudget(PeerQueue<?> peer, long nanosLeft) {
        return peer.meter.bytesIn(Math.min(nanosLeft, HORIZON_NANOS), 4);
    }

    private static long lastChunk(PeerQueue<?> peer, long wanted, long nanosLeft) {
        return peer.meter.nanosFor(smallest(wanted)) <= nanosLeft ? smallest(wanted) : 0;
    }

    /** Refuses to fill a sliver of room, since each sliver would free another as small when it finished. */
    private static long cut(long wanted, long share, long room) {
        long length = Math.min(wanted, Math.max(SMALLEST_CHUNK, share));
        return room >= Math.max(smallest(wanted), length / 4) ? Math.min(length, room) : 0;
    }
}
